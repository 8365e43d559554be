// A task's calls. Each opens into what it was given and what came back.
import { type CSSProperties, type ReactNode, useState } from "react";
import type { CallDetails, CallRow, Outcome, StepAddress, TaskView, ToolUse } from "../view";
import { Disclosure, Icon, Notes, Paged, PlaceLink } from "./controls";
import { ask, reportFailure, useAnswer, useView } from "./host";
import { Bar, Cost } from "./Totals";
import { Value } from "./Value";
import { ValueForm } from "./ValueForm";

export const CALL_ICONS: Record<CallRow["kind"], string> = {
  model: "sparkle",
  tool: "tools",
  retriever: "search",
  http: "globe",
  task: "symbol-method",
};
const REPLAY_TAGS = { replayed: "replayed", overridden: "your answer", live: "ran for real" };
const STATUS_TAGS: Partial<Record<CallRow["status"], string>> = {
  cancelled: "cancelled",
  interrupted: "interrupted",
  lost: "cut off",
};

export function Calls({ at, task }: { at: StepAddress; task: TaskView }): ReactNode {
  return (
    <Paged first={task.calls} load={(offset) => ask("calls", at, task.id, offset)}>
      {(call) => <Call key={call.id} call={call} />}
    </Paged>
  );
}

function Call({ call }: { call: CallRow }) {
  const { kind, name, status, replay } = call;
  const [open, setOpen] = useState(call.startsOpen);
  return (
    <section
      className={`call-card ${status}`}
      style={{ "--depth": call.depth } as CSSProperties}
      aria-label={`Call to ${name}`}
    >
      <div className="heading">
        <Disclosure open={open} onToggle={setOpen}>
          <Icon name={CALL_ICONS[kind]} label={kind} />
          <b title={name}>{name}</b>
        </Disclosure>
        {status === "failed" && <Icon name="error" label="failed" />}
        {STATUS_TAGS[status] && <span className="tag">{STATUS_TAGS[status]}</span>}
        {replay && <span className={`tag ${replay}`}>{REPLAY_TAGS[replay]}</span>}
        <span className="brief">{!open && call.brief}</span>
        <Cost totals={call.totals} />
        <Bar interval={call.interval} />
      </div>
      {open && <Details call={call} />}
    </section>
  );
}

function Details({ call }: { call: CallRow }) {
  const details = useAnswer("call", call.id)?.result;
  if (!details) return null;
  const { prompt, input, toolUses, others, facts, source } = details;
  const isModel = call.kind === "model";
  return (
    <div className="details">
      {prompt && <Prompt call={call.id} prompt={prompt} />}
      <div className={isModel ? "" : "beside"}>
        {input && (
          <Part name={isModel ? "Prompt" : call.kind === "http" ? "Request" : "Arguments"}>
            <Value line={input} />
          </Part>
        )}
        {(details.value ?? details.failure) && (
          <Part name={isModel ? "Answer" : "Result"}>
            <Result outcome={details} />
            {toolUses.map((use, index) => (
              <Use key={index} use={use} />
            ))}
          </Part>
        )}
      </div>
      {others.map((line, index) => (
        <Value key={index} line={line} />
      ))}
      <p className="dim small">
        {facts.join(" · ")} {source && <PlaceLink source={source} />}
      </p>
      {details.canChange && <ChangeAnswer call={call} />}
    </div>
  );
}

function Part({ name, remark, children }: { name: string; remark?: string; children: ReactNode }) {
  return (
    <div className="part" role="group" aria-label={name}>
      <p className="dim small">
        <b>{name}</b> {remark}
      </p>
      {children}
    </div>
  );
}

function Prompt({ call, prompt }: { call: string; prompt: NonNullable<CallDetails["prompt"]> }) {
  const { lines, size, since } = prompt;
  const remark = `${size} ${size === 1 ? "message" : "messages"}${since ? `, compared with ${since}` : ""}`;
  return (
    <Part name="Prompt" remark={remark}>
      <div className="children">
        <Paged first={lines} load={(offset) => ask("prompt", call, offset)}>
          {(line, index) => <Value key={index} line={line} />}
        </Paged>
      </div>
    </Part>
  );
}

function Result({ outcome: { value, failure } }: { outcome: Outcome }) {
  if (failure !== undefined) return <Notes notes={[{ severity: "error", text: failure }]} />;
  return value && <Value line={value} />;
}

function Use({ use: { name, args, results } }: { use: ToolUse }) {
  return (
    <div className="use beside" role="group" aria-label={`Tool call ${name}`}>
      <div>
        <p>
          <Icon name="tools" /> <b>{name}</b>
        </p>
        <Value line={args} />
      </div>
      <div>
        <p className="dim small">
          {results.length > 1 ? `${results.length} attempts` : results.length ? "Result" : "No result recorded"}
        </p>
        {results.map((outcome, index) => (
          <Result key={index} outcome={outcome} />
        ))}
      </div>
    </div>
  );
}

function ChangeAnswer({ call }: { call: CallRow }) {
  const view = useView();
  const [initial, setInitial] = useState<string>();
  const noun = call.kind === "model" ? "answer" : "result";
  if (view?.kind !== "run" || !view.can.replay) return null;
  if (initial === undefined) {
    return (
      <button className="link small" onClick={() => void ask("answerText", call.id).then(setInitial, reportFailure)}>
        Change the {noun} and replay
      </button>
    );
  }
  const close = () => setInitial(undefined);
  return (
    <ValueForm
      label={`New ${noun} of ${call.name}`}
      hint="Later calls that change as a result run for real."
      action="Replay"
      initial={initial}
      submit={(text) => ask("replayWithAnswer", call.id, text).then(close)}
      cancel={close}
    />
  );
}
