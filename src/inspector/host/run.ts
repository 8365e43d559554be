// A recording as a page's subject: a saved one, or that of a debug session, which it follows and can act on.
import type { SessionControl } from "../../debugger/control";
import { parseAnswer } from "../../debugger/editing/literals";
import { refusals } from "../../debugger/errors";
import { stateAt } from "../../debugger/stepping/positions";
import { Recording, type Step, toJson } from "../../recording";
import type { Handlers, RunRequests } from "../messages";
import type { Filter, StepAddress, View } from "../view";
import { Cursor, isAt } from "./cursor";
import { openParts } from "./differences";
import { Drawings } from "./drawing";
import { problemsOf } from "./failures";
import type { Subject } from "./host";
import { emptyView, savedStatus, sessionStatus } from "./status";
import { StepReader } from "./step";
import { firstInnerStep, outerSteps, Timeline } from "./timeline";

/** The actions that need the editor's own dialogs or clipboard. */
export interface RunEditor {
  copy(text: string): PromiseLike<void>;
  save(recording: Recording): Promise<void>;
  confirmRunAgain(): Promise<boolean>;
}

/** The edit box lays out and parses all of its text on each keystroke, which lags beyond this. */
const MAX_EDITABLE_CHARACTERS = 200_000;

/** Counts across subjects, so that the page never takes one recording's answers for another's. */
let revisions = 0;

export class RunSubject implements Subject {
  private readonly session?: SessionControl;
  private filter?: Filter;
  private folded: ReadonlySet<Step> = new Set();
  private current: { id: number; recording: Recording; cursor: Cursor; drawings: Drawings };
  private cached?: { inputs: unknown[]; timeline: Timeline; revision: number };

  constructor(
    source: SessionControl | Recording,
    private readonly editor: RunEditor,
  ) {
    this.session = source instanceof Recording ? undefined : source;
    this.current = start(source instanceof Recording ? source : source.recording);
  }

  get recording(): Recording {
    return this.session?.recording ?? this.current.recording;
  }

  watch(listener: () => void): () => void {
    let unwatchRecording = this.recording.onChange(listener);
    const unwatchSession = this.session?.onChange(() => {
      unwatchRecording();
      unwatchRecording = this.recording.onChange(listener);
      this.catchUp();
      listener();
    });
    return () => {
      unwatchRecording();
      unwatchSession?.();
    };
  }

  view(breakpoints: string[]): View {
    this.catchUp();
    const { recording, cursor } = this.current;
    const { step } = cursor;
    const problems = problemsOf(recording, this.session?.problems);
    if (!step) return emptyView(problems, this.session);
    for (const outer of outerSteps(step)) if (this.folded.has(outer)) this.fold(outer, false);
    const { timeline, revision } = this.timeline();
    const stop = isAt(this.session?.stop, step) ? this.session.stop : undefined;
    const graphs = [...new Set(recording.runs.map(({ graph }) => graph))];
    const names = (parts: "nodes" | "channels") => [
      ...new Set(graphs.flatMap((graph) => graph[parts].map(({ name }) => name))),
    ];
    return {
      kind: "run",
      recording: this.current.id,
      revision,
      status: this.session ? sessionStatus(this.session, cursor.live) : savedStatus(recording),
      problems,
      timeline: {
        rows: timeline.length,
        chosen: timeline.indexOf(step),
        filter: this.filter,
        nodes: names("nodes"),
        channels: names("channels"),
      },
      step: new StepReader(recording, step).view({
        edit: !!stop?.live && !stop.halt,
        runAgain: !!stop?.restartable && !stop.live && step.status === "merged",
        answer: stop?.answerable ? stop.stopId : undefined,
      }),
      breakpoints,
      canSave: !!this.session,
    };
  }

  readonly requests: Handlers<RunRequests> = {
    choose: (at) => this.choose(this.step(at)),
    move: (rows) => {
      const { step } = this.current.cursor;
      const target = step && this.timeline().timeline.stepFrom(step, rows);
      if (target) this.choose(target);
    },
    fold: (at, folded) => this.fold(this.step(at), folded),
    climb: (direction) => {
      const { step } = this.current.cursor;
      if (!step) return;
      const out = direction === "out";
      if (this.timeline().timeline.isUnfolded(step) === out) return this.fold(step, out);
      const target = out ? outerSteps(step)[0] : firstInnerStep(step);
      if (target && !this.filter) this.choose(target);
    },
    filter: (filter) => void (this.filter = filter ?? undefined),
    rows: (from, to) => this.timeline().timeline.describe(from, to, this.current.cursor.live),
    tasks: (at, which, offset) => this.reader(at).tasks(which, offset),
    updates: (at, channel, offset) => this.reader(at).updates(channel, offset),
    parts: (parts, offset) => openParts(this.recording.values, parts, offset),
    state: (at, which) =>
      this.reader(at)
        .state(which)
        .filter(({ notes }) => which === "all" || notes.length === 0),
    graph: (at) => this.current.drawings.at(this.step(at)),
    copy: async (at, channel) => this.editor.copy(this.json(at, channel)),
    beginEdit: (at, channel) => {
      const stop = this.session?.stop;
      if (!isAt(stop, this.step(at)) || !stop.live) throw refusals.notLive();
      const value = stateAt(this.recording, stop).get(channel);
      const text = JSON.stringify(toJson(this.recording.values, value ?? null), null, 2);
      return { stopId: stop.stopId!, channel, value, text: text.length > MAX_EDITABLE_CHARACTERS ? "" : text };
    },
    edit: (draft, text) => this.session?.setValue(draft, text),
    answer: (stopId, text) => this.session?.answer(stopId, parseAnswer(text)),
    runAgain: async (at) => {
      const step = this.step(at);
      if (await this.editor.confirmRunAgain()) await this.session?.restartAfter(step);
    },
    save: () => this.editor.save(this.recording),
  };

  /** A Restart gives the session a new recording. */
  private catchUp(): void {
    if (this.recording !== this.current.recording) this.current = start(this.recording);
    this.current.cursor.follow(this.session?.stop);
  }

  private choose(step: Step): void {
    this.current.cursor.choose(step);
    this.session?.goTo(step);
  }

  /** The step in view is never hidden: the one that is folded over it takes its place. */
  private fold(step: Step, folded: boolean): void {
    const others = [...this.folded].filter((other) => other !== step);
    this.folded = new Set(folded ? [...others, step] : others);
    const inView = this.current.cursor.step;
    if (folded && inView && outerSteps(inView).includes(step)) this.choose(step);
  }

  private timeline(): { timeline: Timeline; revision: number } {
    const { recording, cursor } = this.current;
    const inputs = [recording, recording.events.length, this.filter, this.folded, cursor.live];
    if (!this.cached?.inputs.every((input, index) => input === inputs[index])) {
      this.cached = { inputs, timeline: new Timeline(recording, this.filter, this.folded), revision: ++revisions };
    }
    return this.cached;
  }

  private step(at: StepAddress): Step {
    const step = this.recording.run(at.run)?.steps.findLast(({ number }) => number === at.step);
    if (!step) throw new Error("That superstep is no longer in the recording. Choose another in the timeline.");
    return step;
  }

  private reader(at: StepAddress): StepReader {
    return new StepReader(this.recording, this.step(at));
  }

  private json(at: StepAddress, channel: string | null): string {
    const { values } = this.recording;
    const state = this.recording.stateAfter(this.step(at));
    const whole = () => Object.fromEntries([...state].map(([name, value]) => [name, toJson(values, value)]));
    return JSON.stringify(channel === null ? whole() : toJson(values, state.get(channel) ?? null), null, 2);
  }
}

function start(recording: Recording) {
  return { id: ++revisions, recording, cursor: new Cursor(recording), drawings: new Drawings(recording) };
}
