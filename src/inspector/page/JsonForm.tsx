import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { Notes } from "./controls";

interface JsonFormProps {
  label: string;
  hint: string;
  action: string;
  initial?: string;
  submit: (text: string) => Promise<void>;
  /** A form that can be cancelled was opened by the user, so it takes the focus. */
  cancel?: () => void;
}

/** A refusal is shown under the text, which stays as it was typed. */
export function JsonForm({ label, hint, action, initial = "", submit, cancel }: JsonFormProps): ReactNode {
  const id = useId();
  const [text, setText] = useState(initial);
  const [refusal, setRefusal] = useState<string>();
  const send = () => {
    setRefusal(undefined);
    submit(text).catch((error: Error) => setRefusal(error.message));
  };
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") cancel?.();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send();
  }
  return (
    <div className="form" onKeyDown={onKeyDown}>
      <label htmlFor={id}>{label}</label>
      <textarea
        id={id}
        value={text}
        rows={Math.min(12, text.split("\n").length + 1)}
        spellCheck={false}
        autoFocus={!!cancel}
        aria-invalid={!!refusal}
        aria-describedby={`${id}-hint`}
        onChange={(event) => setText(event.target.value)}
      />
      <div role="alert">{refusal && <Notes notes={[{ severity: "error", text: refusal }]} />}</div>
      <div className="buttons">
        <button className="button primary" onClick={send}>
          {action}
        </button>
        {cancel && (
          <button className="button" onClick={cancel}>
            Cancel
          </button>
        )}
        <span id={`${id}-hint`} className="dim small">
          {hint}
        </span>
      </div>
    </div>
  );
}
