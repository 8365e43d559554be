// One superstep, as the page shows it.
import type { Question } from "../../debugger/control";
import { resumeValueOf } from "../../debugger/stepping/positions";
import { equal, explain, nodeName, type Recording, type Step, type Task, taskOf, taskSource } from "../../recording";
import type { Cause, ChannelMerge, Ref, Update } from "../../runtime/protocol";
import { scopesOf } from "../scopes";
import type {
  CallRow,
  ChannelChange,
  ChannelHeading,
  ChannelState,
  Note,
  Page,
  StepView,
  TaskView,
  UpdateView,
} from "../view";
import { callRow, nested, totalsOf, wentWrong } from "./calls";
import { differenceOf, summarise } from "./differences";
import { briefLineOf, clip, lineOf, openedLineOf, PAGE_SIZE, pageOf } from "./lines";
import { editsOf } from "./edits";
import { failedFirst, failuresOf } from "./failures";
import { addressOf, numberedName, runPath } from "./names";
import { factsAfter, unreachedNodes } from "./after-step";
import { axisOf } from "./waterfall";

/** Only a few tasks or updates show at first, so that a wide Send leaves the results in view. */
const FIRST_PAGE_SIZE = 6;
/** With more calls than this in a superstep, opening them all would push the merges far out of view. */
const MAX_OPEN_CALLS = 3;
/** Each task of a wide Send may add a note, and more than this would hide the channels. */
const MAX_NOTES = 10;
/** About a paragraph. A note may quote a long value or list many nodes. */
const NOTE_WIDTH = 600;

const SKIPPED = {
  "first-write": "The first write to an empty channel skips the reducer.",
  overwrite: "An Overwrite skips the reducer.",
  "after-overwrite": "Dropped: an Overwrite in this superstep wins.",
};

const CAUSES: Record<Cause["kind"], string> = {
  input: "",
  edge: "edge from",
  route: "route from",
  goto: "goto from",
  send: "Send from",
  join: "join of",
  resume: "resumed",
  call: "called by",
  error: "error in",
  update: "called from outside the graph",
};

export class StepReader {
  private readonly notes: (Note & { channel?: string })[];
  private readonly axis: ReturnType<typeof axisOf>;

  constructor(
    private readonly recording: Recording,
    private readonly step: Step,
    /** The interrupts that the program waits at. */
    private readonly questions: readonly Question[] = [],
  ) {
    this.axis = axisOf(step);
    const explained = explain(recording, step).map(({ level, message, channel, source }) => ({
      severity: level === "note" ? ("info" as const) : level,
      text: clip(message, NOTE_WIDTH),
      channel,
      source,
    }));
    const edits = editsOf(step).map(({ channel, old, value, when }) => ({
      severity: "info" as const,
      text: `Edited at the stop ${when} this superstep: ${summarise(recording.values, old, value)}.`,
      channel,
    }));
    this.notes = [...failuresOf(step), ...explained, ...edits];
  }

  view(can: StepView["can"], matches: StepView["matches"]): StepView {
    const { step } = this;
    const others = this.state("unchanged");
    const noted = others.filter(({ notes }) => notes.length > 0);
    const known = new Set([...step.channels, ...others].map(({ name }) => name));
    return {
      at: addressOf(step),
      graph: runPath(step.run),
      merged: step.status === "merged",
      updatesParent: step.tasks.some(({ parentUpdate }) => parentUpdate?.length),
      tasks: this.tasks("ran", 0),
      notes: limitNotes(this.notes.filter(({ channel }) => channel === undefined || !known.has(channel))),
      changes: failedFirst(step.channels).map((merge) => this.change(merge)),
      noted,
      unchanged: others.length - noted.length,
      next: this.tasks("next", 0),
      nextFacts: factsAfter(step),
      unreached: limitNotes(unreachedNodes(this.recording, step)),
      matches,
      can,
    };
  }

  tasks(which: "ran" | "next", offset: number): Page<TaskView> {
    const step = which === "ran" ? this.step : this.step.run.steps[this.step.index + 1];
    const view = (task: Task): TaskView => {
      const planned = { id: task.id, node: numberedName(task), source: taskSource(task), why: causesOf(task) };
      const lines = (details: Detail[]) =>
        details
          .filter(([, value]) => value !== undefined)
          .slice(0, PAGE_SIZE)
          .map(([label, value]) => lineOf(this.recording.values, value, label));
      if (which === "next")
        return { ...planned, status: "planned", details: lines(inputsOf(task)), calls: { items: [], total: 0 } };
      const inner = (task.runs.findLast(({ error }) => task.error && error) ?? task.runs[0])?.steps[0];
      return {
        ...planned,
        status: this.questions.some((asked) => asked.task === task && asked.answer !== undefined)
          ? "answered"
          : statusOf(task),
        usage: task.calls.length === 1 && task.runs.length === 0 ? undefined : totalsOf(task).usage,
        milliseconds: task.milliseconds,
        // An interrupt that waits is shown with its form.
        details: lines([
          ...inputsOf(task),
          ...outputsOf(this.questions.some((asked) => asked.task === task) ? { ...task, interrupts: [] } : task),
        ]),
        inner: inner && addressOf(inner),
        calls: this.calls(task.id, 0),
        interval: this.axis?.(task),
      };
    };
    const tasks = step?.tasks ?? [];
    // Among many Sends, the one that failed must not be hidden on a later page.
    const isPaged = which === "ran" && tasks.length > FIRST_PAGE_SIZE;
    return pageOf(isPaged ? failedFirst(tasks) : tasks, offset, offset ? PAGE_SIZE : FIRST_PAGE_SIZE, view);
  }

  calls(task: string, offset: number): Page<CallRow> {
    const { values } = this.recording;
    const all = this.step.tasks.flatMap(({ calls }) => calls);
    const open = all.length <= MAX_OPEN_CALLS ? all : [all.find((call) => wentWrong(values, call))];
    return pageOf(nested(taskOf(this.step, task)?.calls ?? []), offset, PAGE_SIZE, (call) => ({
      ...callRow(values, call),
      interval: this.axis?.(call),
      startsOpen: open.includes(call),
    }));
  }

  updates(channel: string, offset: number): Page<UpdateView> {
    const { values } = this.recording;
    const merge = this.step.channels.find(({ name }) => name === channel);
    const updates = merge?.updates ?? [];
    const view = ({ task: id, value, result, skipped }: Update): UpdateView => {
      const task = taskOf(this.step, id);
      // The result of a lone update is the channel's, which has its own line.
      const told = updates.length === 1 && equal(values, result, merge?.result);
      return {
        writer: task ? numberedName(task) : "unknown writer",
        source: task && taskSource(task),
        value: briefLineOf(values, value),
        result: result === undefined || told ? undefined : briefLineOf(values, result),
        skipped: skipped && SKIPPED[skipped],
      };
    };
    return pageOf(updates, offset, offset ? PAGE_SIZE : FIRST_PAGE_SIZE, view);
  }

  /** `unchanged` is every channel that the step did not write. */
  state(which: "all" | "unchanged"): ChannelState[] {
    const { values } = this.recording;
    const state = this.recording.stateAfter(this.step);
    const written = new Set(which === "all" ? [] : this.step.channels.map(({ name }) => name));
    const names = new Set([...this.step.run.graph.channels.map(({ name }) => name), ...state.keys()]);
    return [...names]
      .filter((name) => !written.has(name))
      .map((name) => ({
        ...this.heading(name),
        value: (which === "all" ? openedLineOf : lineOf)(values, state.get(name)),
      }));
  }

  private change({ name, old, result, error }: ChannelMerge): ChannelChange {
    const { values } = this.recording;
    return {
      ...this.heading(name),
      old: briefLineOf(values, old),
      updates: this.updates(name, 0),
      result: error ? undefined : differenceOf(values, old, result),
      same: !error && equal(values, old, result),
    };
  }

  private heading(name: string): ChannelHeading & { notes: Note[] } {
    const { channels } = this.step.run.graph;
    const shape = channels.find((channel) => channel.name === name);
    const reducer =
      shape?.merge !== "none" ? { name: shape ? "reducer" : "reducer not known", ...shape?.reducer } : undefined;
    const notes = limitNotes(this.notes.filter(({ channel }) => channel === name));
    return { name, reducer, scopes: shape ? scopesOf(shape, channels) : [], notes };
  }
}

function limitNotes(notes: Note[]): Note[] {
  const distinct = [...new Map(notes.map((note) => [note.text, note])).values()];
  const hidden = distinct.length - MAX_NOTES;
  return hidden > 0 ? [...distinct.slice(0, MAX_NOTES), { severity: "info", text: `And ${hidden} more.` }] : distinct;
}

type Detail = [label: string, value: Ref | undefined];

function inputsOf(task: Task): Detail[] {
  return [
    ["argument", task.argument],
    ["resume value", resumeValueOf(task)],
  ];
}

function outputsOf({ status, answers = [], interrupts = [], routes = [], parentUpdate = [] }: Task): Detail[] {
  // A task keeps only its latest question, which goes before its answer once it has one.
  const place = status === "interrupted" ? answers.length : -1;
  const asked = interrupts.map((value): Detail => ["interrupt", value]);
  return [
    ...answers.map((value): Detail => ["answer", value]).toSpliced(place, 0, ...asked),
    ...routes.map((value): Detail => ["router returned", value]),
    ...parentUpdate.map(([channel, value]): Detail => [`${channel}, to the parent graph`, value]),
  ];
}

function statusOf({ status, step }: Task): TaskView["status"] {
  if (status === "failed" || status === "cancelled") return status;
  if (step.status === "merged") return "done";
  return status === "pending" ? "planned" : status === "lost" ? "cut off" : status;
}

function causesOf({ causes }: Task): string {
  const reasons = causes.map(({ kind, from }) => `${CAUSES[kind]} ${from.map(nodeName).join(" + ")}`.trim());
  return clip([...new Set(reasons)].join(", "), NOTE_WIDTH);
}
