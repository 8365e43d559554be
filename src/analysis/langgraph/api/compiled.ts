import type { Frame, Machine } from "../../interpreter/core/machine";
import { type Call, type Creation, leavesOf, Native, type Value } from "../../interpreter/core/values";
import { passToUnknownCode } from "../../interpreter/operations/unknown-calls";
import type { Compilation } from "../../model/graph";
import { spanOf } from "../../model/span";
import type { Builder } from "./builder";
import { isFedBack, type Turn, turnOf } from "./fed-back";
import type { Given } from "./values";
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
  readonly creation: Creation;
  /** The call stack when the graph was compiled. */
  readonly frame: Frame;
  private readonly compilation: Compilation;
  private readonly turns = new Map<Compilation["invocations"][number], Turn>();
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
    this.creation = call.m.creation();
    this.frame = call.m.activity.frame;
    builder.compilations.push(this);
    builder.callAfterCompile = undefined;
  }

  override storedAs(name: string, atTopLevel: boolean): void {
    if (atTopLevel) this.variable ??= name;
  }

  override assign(_m: Machine, key: string, value: Value): void {
    if (key === "checkpointer" && checkpointerOf(value) !== "no") this.compilation.checkpointer = checkpointerOf(value);
  }

  /** Unknown code may give the graph a checkpointer. */
  override escape(): void {
    if (this.compilation.checkpointer === "no") this.compilation.checkpointer = "unknown";
  }

  /** How the graph is compiled and invoked. Code that runs later still adds to the returned object. */
  summary(): Compilation {
    const { state, output = state } = this.builder.schemas;
    const keys = output.keys.map(({ name }) => name);
    for (const [invocation, turn] of this.turns) invocation.fedBack = keys.filter((key) => isFedBack(turn, key));
    return this.compilation;
  }

  /** A call of `invoke` (`returnsState`) or of one of its streaming relatives. */
  invoke(call: Call, input: Value | undefined, returnsState: boolean): Value {
    const { m, span } = call;
    const { kind, mayBeNode } = m.activity;
    const config = call.args[1] ?? call.named?.entries.get("config")?.value;
    const turn = input && kind !== "task" ? turnOf(m, this, input, config, span) : undefined;
    if (kind === "task") {
      this.compilation.usedAsSubgraph = m.activity.isUncacheable = true;
      m.activity.invoked.add(this);
    } else if (!mayBeNode) {
      const entries = input?.kind === "object" && input.rest.length === 0 ? [...input.entries] : undefined;
      for (const [key, { value }] of entries ?? []) {
        if (leavesOf(value).some((leaf) => typeOf(leaf) === "messages")) this.messageKeys.add(key);
      }
      const invocation = {
        span: spanOf(call.site),
        inputKeys: entries?.map(([key]) => key),
        emptyKeys: entries?.filter(([, { value }]) => isEmpty(value)).map(([key]) => key),
      };
      this.compilation.invocations.push(invocation);
      if (turn) this.turns.set(invocation, turn);
    }
    const keys = passToUnknownCode(
      call,
      [input, config].filter((value) => value !== undefined),
      false,
    );
    const run = returnsState && input ? { graph: this, input, thread: turn?.thread } : undefined;
    return m.opaque(span, `the result of \`${call.name}\` is not known`, { keys, run });
  }
}
