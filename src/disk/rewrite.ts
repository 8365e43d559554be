import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { describeError } from "../common/errors";
import { cellsJson, isNotebook, parseCells } from "../common/notebooks";
import { withSources } from "./notebook-file";

const BYTE_ORDER_MARK = "\ufeff";

interface Rewrite {
  file: string;
  /** The file as errors name it. */
  name: string;
  /** Both as `Texts.content` gives them. */
  before: string;
  after: string;
}

export function whyNotRewritable(file: string): string | undefined {
  try {
    const real = fs.realpathSync(file);
    for (const target of [real, path.dirname(real)]) fs.accessSync(target, fs.constants.W_OK);
    return isUtf8(fs.readFileSync(real)) ? undefined : "it is not saved as UTF-8, so some characters would be lost";
  } catch (error) {
    return describeError(error);
  }
}

/** Each file is written beside its original first, so that a full disk or an interruption leaves none half written. */
export function rewrite(rewrites: Rewrite[]): void {
  const drafts = new Map<string, string>();
  try {
    for (const { file, name, before, after } of rewrites) {
      const real = fs.realpathSync(file);
      const current = fs.readFileSync(real, "utf8");
      const mark = current.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
      const text = current.slice(mark.length);
      const content = isNotebook(file) ? cellsJson(parseCells(text)) : text;
      if (content !== before) throw new Error(`${name} changed while it was checked. Run --fix again`);
      const draft = `${real}.${process.pid}.superstep-fix`;
      drafts.set(draft, real);
      fs.writeFileSync(draft, mark + (isNotebook(file) ? withSources(text, after) : after));
      const { mode, uid, gid } = fs.statSync(real);
      // When run as root, as in a container, the file would otherwise change its owner.
      if (process.getuid?.() === 0) fs.chownSync(draft, uid, gid);
      fs.chmodSync(draft, mode);
    }
    for (const [draft, real] of drafts) fs.renameSync(draft, real);
  } catch (cause) {
    throw new Error(`Cannot save the fixes: ${describeError(cause)}.`, { cause });
  } finally {
    for (const draft of drafts.keys()) fs.rmSync(draft, { force: true });
  }
}
