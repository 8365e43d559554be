import type { Compilation } from "../model";
import { spanOf } from "../syntax/syntax";
import type { Builder } from "./builder";
import { leavesOf } from "./choices";
import { escape } from "./escape";
import type { Given } from "./langgraph";
import type { Machine } from "./machine";
import { type Call, Native, type Value } from "./values";
import { typeOf } from "./writes";

function checkpointerOf(value: Value | undefined): Compilation["checkpointer"] {
  const leaves = value ? leavesOf(value) : [];
  if (leaves.every((leaf) => leaf.kind === "constant" && !leaf.value)) return "no";
  return leaves.every((leaf) => (leaf.kind === "opaque" ? leaf.truthy : leaf.kind === "object")) ? "yes" : "unknown";
}

export function isEmpty(value: Value): boolean {
  if (value.kind === "list") return value.items.length === 0;
  if (value.kind === "object") return value.entries.size + value.rest.length === 0;
  return value.kind === "constant" && !value.value;
}

/** The result of `compile`. Front ends extend this with their language's methods. */
export abstract class Compiled extends Native {
  readonly compilation: Compilation;
  /** The keys for which an invocation gives messages. */
  readonly messageKeys = new Set<string>();
  variable?: string;

  constructor(
    readonly builder: Builder,
    call: Call,
    checkpointer: Value | undefined,
    staticInterrupts: (Given | undefined)[],
  ) {
    super();
    this.compilation = {
      span: spanOf(call.site),
      checkpointer: checkpointerOf(checkpointer),
      staticInterrupts: staticInterrupts.flatMap((given) =>
        given && given.value.kind !== "opaque" && given.value.kind !== "choice" && !isEmpty(given.value)
          ? spanOf(given.span)
          : [],
      ),
      invocations: [],
      usedAsSubgraph: false,
    };
    builder.compilations.push(this);
  }

  override storedAs(name: string, atTopLevel: boolean): void {
    if (atTopLevel) this.variable ??= name;
  }

  override assign(_m: Machine, key: string, value: Value): void {
    if (key === "checkpointer" && checkpointerOf(value) !== "no") this.compilation.checkpointer = checkpointerOf(value);
  }

  /** Unknown code may give it a checkpointer. */
  override escape(): void {
    if (this.compilation.checkpointer === "no") this.compilation.checkpointer = "unknown";
  }

  private fedBack(input: Value): string[] {
    const isResult = (value: Value, key?: string) =>
      value.kind === "opaque" && value.run?.graph === this && value.run.key === key;
    const { state, output = state } = this.builder.schemas;
    return output.keys
      .map(({ name }) => name)
      .filter((key) => {
        if (input.kind !== "object") return isResult(input);
        const given = input.entries.get(key)?.value;
        if (!given) return input.rest.some(({ source }) => isResult(source));
        return given.kind === "list"
          ? given.items.some(({ value, spread }) => spread && isResult(value, key))
          : isResult(given, key);
      });
  }

  /** A call of `invoke` (`returnsState`) or of one of its streaming relatives. */
  invoke(call: Call, input: Value | undefined, returnsState: boolean): Value {
    const { m, span } = call;
    const { kind, mayBeNode } = m.activity;
    const config = call.args[1] ?? call.named?.entries.get("config")?.value;
    if (kind === "task") {
      this.compilation.usedAsSubgraph = m.activity.circumstantial = true;
      m.activity.invoked.add(this);
    } else if (!mayBeNode) {
      const entries = input?.kind === "object" && input.rest.length === 0 ? [...input.entries] : undefined;
      for (const [key, { value }] of entries ?? []) {
        if (leavesOf(value).some((leaf) => typeOf(leaf) === "messages")) this.messageKeys.add(key);
      }
      this.compilation.invocations.push({
        span: spanOf(call.site),
        fedBack: input && this.fedBack(input),
        inputKeys: entries?.map(([key]) => key),
        emptyKeys: entries?.filter(([, { value }]) => isEmpty(value)).map(([key]) => key),
      });
    }
    const keys = escape(
      call,
      [input, config].filter((value) => value !== undefined),
      false,
    );
    const run = returnsState && input ? { graph: this, input } : undefined;
    return m.opaque(span, `the result of \`${call.name}\` is not known`, { keys, run });
  }
}
