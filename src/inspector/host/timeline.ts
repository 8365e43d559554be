// Threads, runs and supersteps as one list. Only the rows that the page asks for are described.
import {
  callsIn,
  explain,
  hasRun,
  type HistoryEntry,
  preview,
  type Recording,
  type Run,
  type Step,
  taskOf,
} from "../../recording";
import type { Filter, StepMark, TimelineRow } from "../view";
import { totalsOf, wentWrong } from "./calls";
import { summarise } from "./differences";
import { editsOf } from "./edits";
import { failuresOf } from "./failures";
import { type Folds, isOneOfSeveral } from "./folds";
import { clip, count } from "./lines";
import { addressOf, RUN_STATUS, runName, runPath, taskName } from "./names";
import type { Search } from "./search";

type Row = { thread: string; runs: Run[] } | { run: Run; depth: number } | { step: Step; depth: number };

/** Of a Send's argument or a tool's name, which must leave room for the rest of its row. */
const LABEL_WIDTH = 60;
/** More node names than this do not fit a row, so the rest are counted. */
const MAX_NODES = 8;

export class Timeline {
  private readonly rows: Row[] = [];
  private readonly histories = new Map<Run[], Map<Step | undefined, HistoryEntry[]>>();

  constructor(
    private readonly recording: Recording,
    private readonly filter: Filter | undefined,
    /** A filter shows all that it finds, folded or not. */
    private readonly folds: Folds,
    /** The steps that stay listed though they did nothing: the one in view, and the one where the program waits. */
    private readonly kept: (Step | undefined)[],
    private readonly search?: Search,
  ) {
    const conversations = new Set(recording.runs.filter((run) => !run.parent?.task).map((run) => run.conversation));
    for (const runs of conversations) {
      const { thread } = runs[0]!;
      this.under(thread === undefined ? undefined : { thread, runs }, () => runs.forEach((run) => this.add(run, 0)));
    }
  }

  get length(): number {
    return this.rows.length;
  }

  indexOf(step: Step): number | undefined {
    const index = this.rows.findIndex((row) => "step" in row && row.step === step);
    return index < 0 ? undefined : index;
  }

  /** The step that is `distance` steps from `step`, or the furthest there is. */
  stepFrom(step: Step, distance: number): Step | undefined {
    const steps = this.rows.flatMap((row) => ("step" in row ? [row.step] : []));
    return steps[Math.max(0, Math.min(steps.length - 1, steps.indexOf(step) + distance))];
  }

  /** Undefined for a step that cannot be folded. */
  isUnfolded(step: Step): boolean | undefined {
    return this.filter || !firstInnerStep(step) ? undefined : !this.folds.has(step);
  }

  /** `live` is the step at which the program waits. */
  describe(from: number, to: number, live: Step | undefined): TimelineRow[] {
    return this.rows.slice(from, to).map((row): TimelineRow => {
      if ("thread" in row) return { kind: "thread", name: row.thread, totals: totalsOf(row.runs) };
      if ("run" in row) return this.runRow(row.run, row.depth);
      const { step, depth } = row;
      return {
        kind: "step",
        depth,
        at: addressOf(step),
        graph: runPath(step.run),
        ...this.contents(step),
        tools: this.filter && this.filter.by !== "node" ? [] : toolsCalled(step),
        totals: totalsOf(step),
        marks: this.marks(step),
        merged: hasRun(step),
        live: step === live,
        unfolded: this.isUnfolded(step),
      };
    });
  }

  private runRow(run: Run, depth: number): TimelineRow {
    const argument = run.parent?.task?.argument;
    const hidden = this.filter ? 0 : run.steps.filter((step) => !this.matches(step)).length;
    const details = [
      argument !== undefined && preview(this.recording.values, argument, LABEL_WIDTH),
      run.resume && !run.forkOf && "resumed",
      run.branchOf && `forked after superstep ${run.branchOf.step} of ${run.branchOf.run.id}`,
      run.forkOf && `run again after superstep ${run.forkOf.step}`,
      RUN_STATUS[run.status].label,
      hidden > 0 && `${count(hidden, "middleware step")} folded`,
    ];
    return {
      kind: "run",
      depth,
      id: run.id,
      name: runName(run),
      detail: details.filter(Boolean).join(" · "),
      totals: totalsOf(run),
      failed: !!run.error,
      unfolded: this.filter || !isOneOfSeveral(run) ? undefined : !this.folds.has(run),
    };
  }

  /** A heading stays only if something is added below it. */
  private under(heading: Row | undefined, add: () => void): void {
    const length = heading ? this.rows.push(heading) : undefined;
    add();
    if (this.rows.length === length) this.rows.pop();
  }

  private add(run: Run, depth: number): void {
    if (!this.filter && this.folds.has(run)) return void this.rows.push({ run, depth });
    this.under({ run, depth }, () => {
      for (const step of run.steps) {
        if (this.matches(step)) this.rows.push({ step, depth });
        if (!this.filter && this.folds.has(step)) continue;
        for (const task of step.tasks) for (const inner of task.runs) this.add(inner, depth + 1);
      }
    });
  }

  private matches(step: Step): boolean {
    if (!this.filter) return this.kept.includes(step) || !this.folds.hides(step);
    if (this.search) return this.search.matches(step, 1).length > 0;
    const { by, name } = this.filter;
    if (by === "node") return step.tasks.some(({ node }) => node === name);
    return step.channels.some((channel) => channel.name === name) || this.changes(step, name).length > 0;
  }

  /** A change that was made between two turns is listed with the first step of the later one. */
  private changes(step: Step, channel: string): HistoryEntry[] {
    const { conversation } = step.run;
    let history = this.histories.get(conversation);
    if (!history) {
      this.histories.set(conversation, (history = new Map<Step | undefined, HistoryEntry[]>()));
      for (const entry of this.recording.history(step.run, channel)) {
        if (entry.kind === "initial" && entry.run === conversation[0]) continue;
        const at = entry.step ?? entry.run.steps[0];
        history.set(at, [...(history.get(at) ?? []), entry]);
      }
    }
    return history.get(step) ?? [];
  }

  private contents(step: Step): Pick<Extract<TimelineRow, { kind: "step" }>, "nodes" | "detail"> {
    if (this.filter?.by !== "channel") {
      const detail =
        this.search?.matches(step, 1)[0]?.where ?? clip(step.channels.map(({ name }) => name).join(", "), 200);
      const { values } = this.recording;
      const failed = step.tasks.filter(
        (task) => task.error ?? [...callsIn(task)].some((call) => wentWrong(values, call)),
      );
      const names = new Set(failed.map(({ node }) => taskName(node)));
      const nodes = countByNode(step.tasks.map(({ node }) => node));
      return { nodes: nodes.map((node) => ({ ...node, failed: names.has(node.name) })), detail };
    }
    const { name } = this.filter;
    const merge = step.channels.find((channel) => channel.name === name);
    const changes = this.changes(step, name);
    const prefixes = { merge: "", edit: "edited: ", mutation: "mutated: ", initial: "between turns: " };
    const details = changes.map(
      ({ kind, old, value }) => prefixes[kind] + summarise(this.recording.values, old, value),
    );
    const writers = merge?.updates.flatMap(({ task }) => taskOf(step, task)?.node ?? []);
    return {
      nodes: countByNode(writers ?? changes.flatMap(({ nodes }) => nodes)),
      detail: merge?.error ? "the merge failed" : details.join("; "),
    };
  }

  private marks(step: Step): StepMark[] {
    const levels = new Set(explain(this.recording, step).map(({ level }) => level));
    const calls = [...callsIn(step)];
    const hasFailedCall = calls.some((call) => wentWrong(this.recording.values, call));
    const hasError = failuresOf(step).length > 0;
    const found: Record<StepMark, boolean> = {
      replayed: calls.some(({ replay }) => replay?.outcome === "replayed"),
      overridden: calls.some(({ replay }) => replay?.outcome === "overridden"),
      edit: editsOf(step).length > 0,
      interrupt: step.tasks.some(({ interrupts }) => interrupts?.length),
      note: levels.has("note") && !levels.has("warning"),
      warning: levels.has("warning"),
      failedCall: hasFailedCall && !hasError,
      error: hasError,
    };
    return (Object.keys(found) as StepMark[]).filter((mark) => found[mark]);
  }
}

export function firstInnerStep({ tasks }: Step): Step | undefined {
  return tasks.find(({ runs }) => runs[0]?.steps[0])?.runs[0]!.steps[0];
}

/** The steps of the graphs around `step` that are running it, innermost first. */
export function outerSteps(step: Step): Step[] {
  const outer = step.run.parent?.task?.step;
  return outer ? [outer, ...outerSteps(outer)] : [];
}

function countByNode(nodes: string[]): { name: string; tasks: number }[] {
  const counts = new Map<string, number>();
  for (const node of nodes) counts.set(node, (counts.get(node) ?? 0) + 1);
  const shown = [...counts].slice(0, MAX_NODES).map(([node, tasks]) => ({ name: taskName(node), tasks }));
  return counts.size > MAX_NODES ? [...shown, { name: `${counts.size - MAX_NODES} more`, tasks: 1 }] : shown;
}

function toolsCalled({ tasks }: Step): { name: string; failed: boolean }[] {
  const failures = new Map<string, boolean>();
  for (const { kind, name, status } of tasks.flatMap(({ calls }) => calls)) {
    if (kind === "tool") failures.set(name, status === "failed" || !!failures.get(name));
  }
  const tools = [...failures].map(([name, failed]) => ({ name: clip(name, LABEL_WIDTH), failed }));
  return tools.sort((a, b) => Number(b.failed) - Number(a.failed)).slice(0, MAX_NODES);
}
