// What the program waits for: answers to its interrupts, or another turn.
import { type ReactNode, useState } from "react";
import { parseAnswer } from "../../debugger/editing/literals";
import type { NextTurn, RunView } from "../view";
import { Icon } from "./controls";
import { useDraft } from "./drafts";
import { act, ask, dismissFailure, reportFailure } from "./host";
import { Value } from "./Value";
import { ValueForm } from "./ValueForm";

export function Questions({ view: { waiting, recording } }: { view: RunView }): ReactNode {
  if (!waiting) return null;
  const open = waiting.questions.filter(({ answer }) => answer === undefined).length;
  return (
    <div className="questions">
      {waiting.questions.map(({ key, at, task, node, asks, answer }) => (
        <section key={key} aria-label={`Interrupt in ${node}`}>
          <p>
            <Icon name={answer === undefined ? "question" : "pass"} /> <b>{node}</b>{" "}
            {answer === undefined ? "asks" : "asked"}
          </p>
          {asks.map((line, index) => (
            <Value key={index} line={line} />
          ))}
          {answer === undefined ? (
            <ValueForm
              draft={`${recording} ${key}`}
              parse={parseAnswer}
              label="Answer to the interrupt"
              hint="Text or JSON."
              action={open > 1 ? "Answer" : "Resume"}
              submit={(text) => ask("answer", waiting.stopId, at, task, text)}
            />
          ) : (
            <p className="answered">
              Answered <code>{answer}</code>
            </p>
          )}
        </section>
      ))}
    </div>
  );
}

export function Turn({ turn: { takesText, canResume, template } }: { turn: NextTurn }): ReactNode {
  const resume = canResume && (
    <button className="button" title="Go on from the checkpoint, with no new input" onClick={() => act("resumeRun")}>
      Resume the run
    </button>
  );
  return (
    <footer className="turn">
      {takesText ? (
        <TurnLine />
      ) : (
        <ValueForm
          draft="input"
          label="Next input"
          hint="JSON, on the same thread."
          action="Run"
          initial={template}
          submit={(text) => ask("sendTurn", text)}
        />
      )}
      {resume}
    </footer>
  );
}

function TurnLine() {
  const [text, setText, forget] = useDraft("message", "");
  const [isSending, setSending] = useState(false);
  function send() {
    if (isSending || !text.trim()) return;
    dismissFailure();
    setSending(true);
    void ask("sendTurn", text)
      .then(forget, reportFailure)
      .finally(() => setSending(false));
  }
  return (
    <>
      <input
        aria-label="Next message"
        placeholder="Next message"
        value={text}
        // Only where the user is already in the page: it must not take the keyboard from the code.
        autoFocus={document.hasFocus() && document.activeElement === document.body}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && send()}
      />
      <button className="button primary" aria-disabled={!text.trim()} onClick={send}>
        Send
      </button>
    </>
  );
}
