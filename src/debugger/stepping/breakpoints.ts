import type { DebugProtocol } from "@vscode/debugprotocol";
import { type Expression, ExpressionError, holds, parseExpression, printable, type Recording } from "../../recording";
import type { CallStops, BreakpointNames, Ref } from "../../runtime/protocol";
import type { Position } from "../control";
import { messageOf } from "../../common/message-of";
import { channelNames, scopeAt } from "./positions";

export interface BreakpointRequest {
  name: string;
  condition?: string;
  hitCondition?: string;
}

/** The ids of the exception filters. */
export const TOOL_ERRORS = "toolErrors";
export const MODEL_CALLS = "modelCalls";

export interface Breakpoint {
  id: number;
  /** `node`: a function breakpoint, which may also name a tool or a task. `filter`: an exception filter. */
  kind: "node" | "channel" | "filter";
  name: string;
  condition?: Expression;
  stopsAt(hit: number): boolean;
}

/** How often each breakpoint has been hit, by id. */
export type HitCounts = Map<number, number>;

const HIT_TESTS: Record<string, (hit: number, count: number) => boolean> = {
  "=": (hit, count) => hit === count,
  ">": (hit, count) => hit > count,
  ">=": (hit, count) => hit >= count,
  "<": (hit, count) => hit < count,
  "<=": (hit, count) => hit <= count,
  "%": (hit, count) => hit % count === 0,
};

/** The breakpoints that the client has set. A Restart keeps them. */
export class Breakpoints {
  /** The files that have line breakpoints, which a line debugger handles. */
  readonly files = new Set<string>();

  private readonly lists: Record<Breakpoint["kind"], Breakpoint[]> = { node: [], channel: [], filter: [] };
  /** Clients send the whole list for each change. One that stays keeps its id, and so its hit count. */
  private readonly ids = new Map<string, number>();
  private readonly warned = new WeakSet<Breakpoint>();
  private lastId = 0;

  constructor(private readonly warn: (message: string) => void) {}

  get all(): Breakpoint[] {
    return [...this.lists.node, ...this.lists.channel, ...this.lists.filter];
  }

  get namesToStopAt(): BreakpointNames {
    return { nodes: this.names("node"), channels: this.names("channel") };
  }

  get callStops(): CallStops {
    const filters = this.names("filter");
    return {
      tools: this.names("node"),
      models: filters.includes(MODEL_CALLS),
      toolErrors: filters.includes(TOOL_ERRORS),
    };
  }

  replace(kind: Breakpoint["kind"], requests: BreakpointRequest[]): DebugProtocol.Breakpoint[] {
    const kept = new Set(this.lists[kind].map(({ id }) => id));
    this.lists[kind] = [];
    return requests.map(({ name, condition, hitCondition }) => {
      const key = JSON.stringify([kind, name, condition, hitCondition]);
      const known = this.ids.get(key);
      const id = known !== undefined && kept.delete(known) ? known : ++this.lastId;
      this.ids.set(key, id);
      try {
        const parsed = condition?.trim() ? parseExpression(condition) : undefined;
        this.lists[kind].push({ id, kind, name, condition: parsed, stopsAt: parseHitCondition(hitCondition) });
        return { id, verified: true };
      } catch (error) {
        return { id, verified: false, reason: "failed", message: messageOf(error) };
      }
    });
  }

  /** The breakpoints that stop a run arriving at `position`. Every hit is counted in `counts`. */
  hitAt(recording: Recording, position: Position, counts: HitCounts): Breakpoint[] {
    return this.all.filter((breakpoint) => {
      if (position.halt || !this.isHit(recording, breakpoint, position)) return false;
      const hit = (counts.get(breakpoint.id) ?? 0) + 1;
      counts.set(breakpoint.id, hit);
      return breakpoint.stopsAt(hit);
    });
  }

  private names(kind: Breakpoint["kind"]): string[] {
    return this.lists[kind].map(({ name }) => name);
  }

  private isHit(recording: Recording, breakpoint: Breakpoint, position: Position): boolean {
    const { name, condition } = breakpoint;
    return namedAt(breakpoint, position).some(({ argument }) => {
      if (!condition) return true;
      try {
        const scope = scopeAt(recording, position, argument);
        return holds(recording.values, condition, scope, channelNames(recording, position));
      } catch (error) {
        if (!(error instanceof ExpressionError)) throw error;
        const message = `The breakpoint on \`${name}\` does not stop where its condition fails. ${error.message}`;
        if (!this.warned.has(breakpoint)) this.warn(printable(message));
        this.warned.add(breakpoint);
        return false;
      }
    });
  }
}

/** The tasks, calls or writes at `position` that the breakpoint names. */
function namedAt({ kind, name }: Breakpoint, { last, next, call, callStop }: Position): { argument?: Ref }[] {
  if (callStop) {
    const filter = callStop.reason === "error" ? TOOL_ERRORS : callStop.call.kind === "model" ? MODEL_CALLS : undefined;
    const isNamed = filter ? kind === "filter" && name === filter : kind === "node" && name === callStop.call.name;
    return isNamed ? [{ argument: callStop.call.input }] : [];
  }
  if (kind === "node") return (call ? [call.task] : (next?.tasks ?? [])).filter(({ node }) => node === name);
  const merges = kind === "channel" && !call ? (last?.channels ?? []) : [];
  return merges.some((channel) => channel.name === name && channel.updates.length > 0) ? [{}] : [];
}

function parseHitCondition(text = ""): Breakpoint["stopsAt"] {
  if (!text.trim()) return () => true;
  const [, operator = "=", count] = /^\s*(?:(>=|<=|[=><%])=*)?\s*(\d+)\s*$/.exec(text) ?? [];
  if (count === undefined) throw new Error("A hit count is a number, alone or after >, >=, <, <= or %.");
  return (hit) => HIT_TESTS[operator]!(hit, Number(count));
}
