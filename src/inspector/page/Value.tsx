// Values and diffs, as a tree of lines. All of it is text: nothing from the state ever becomes markup.
import { type ReactNode, useState } from "react";
import type { Ref } from "../../runtime/protocol";
import type { Line, Mark, Message, Page, Parts, Shown, Span } from "../view";
import { Disclosure, Icon, Paged } from "./controls";
import { shortId } from "../format";
import { ask, reportFailure } from "./host";

const SIGNS: Record<Mark, string> = { added: "+", removed: "−", changed: "~" };
const MESSAGE_MARKS: Record<Mark, string> = { added: "added", removed: "removed", changed: "edited by id" };
const ROLES: Record<Message["role"], { icon: string; name: string }> = {
  human: { icon: "account", name: "Human" },
  ai: { icon: "sparkle", name: "AI" },
  system: { icon: "gear", name: "System" },
  tool: { icon: "tools", name: "Tool" },
  remove: { icon: "trash", name: "Remove" },
  other: { icon: "comment", name: "Message" },
};

/** A line stays as the user opened it for as long as it stands for the same value. */
export function Value({ line }: { line: Line }): ReactNode {
  return <Tree key={JSON.stringify(line.parts)} line={line} />;
}

function Tree({ line }: { line: Line }) {
  const { label, mark, shown, was, parts } = line;
  const [first, setFirst] = useState(line.opened);
  const toggle = (whole: Parts, open: boolean) =>
    open ? void ask("parts", whole, 0).then(setFirst, reportFailure) : setFirst(undefined);
  return (
    <div className="tree">
      <div className={`line ${mark ?? ""}`}>
        {mark && (
          <span className="sign" role="img" aria-label={mark}>
            {SIGNS[mark]}
          </span>
        )}
        {parts && (
          <Disclosure open={!!first} label={`Parts of ${nameOf(line)}`} onToggle={(open) => toggle(parts, open)} />
        )}
        <div className="content">
          {label !== undefined && shown.kind !== "message" && <span className="label">{label}: </span>}
          {was && (
            <>
              <del>
                <Text shown={was} />
              </del>
              {" → "}
            </>
          )}
          <Text shown={shown} mark={mark} isMerge={parts && "old" in parts} />
        </div>
      </div>
      {parts && first && <Children parts={parts} first={first} />}
    </div>
  );
}

function Children({ parts, first }: { parts: Parts; first: Page<Line> }) {
  return (
    <div className="children">
      <Paged first={first} load={(offset) => ask("parts", parts, offset)}>
        {(line, index) => <Value key={index} line={line} />}
      </Paged>
    </div>
  );
}

function nameOf({ label, shown }: Line): string {
  if (shown.kind === "message") return `the ${ROLES[shown.role].name} message`;
  return label ?? ("text" in shown ? shown.text : "the text");
}

/** `isMerge`: a changed message replaced the one with its id. In a prompt, only its place is the same. */
function Text({ shown, mark, isMerge }: { shown: Shown; mark?: Mark; isMerge?: boolean }) {
  if (shown.kind === "message") return <ChatMessage message={shown} mark={mark} isMerge={isMerge} />;
  if ("text" in shown) return <span className={shown.kind}>{shown.text}</span>;
  const quote = shown.kind === "string" && '"';
  return (
    <span className="string">
      {quote}
      <Words spans={shown.spans} />
      {quote}
    </span>
  );
}

export function Words({ spans }: { spans: Span[] }): ReactNode {
  return spans.map(({ text, mark }, index) =>
    mark === "added" ? <ins key={index}>{text}</ins> : mark ? <del key={index}>{text}</del> : text,
  );
}

function ChatMessage({ message, mark, isMerge }: { message: Message; mark?: Mark; isMerge?: boolean }) {
  const { icon, name } = ROLES[message.role];
  const { whole } = message;
  const [text, setText] = useState<string>();
  const toggle = (ref: Ref) =>
    text === undefined ? void ask("messageText", ref).then(setText, reportFailure) : setText(undefined);
  return (
    <div className={message.failed ? "message failed" : "message"}>
      <div className="speaker">
        <Icon name={icon} />
        <b>{name}</b>
        {message.name && (
          <span className="name" title={message.name}>
            {message.name}
          </span>
        )}
        {message.failed && <Icon name="error" label="failed" />}
        <span className="id" title={message.id}>
          {message.answers ? `answers ${message.answers}` : message.id && `id ${shortId(message.id)}`}
        </span>
        {mark && <span className="tag">{mark === "changed" && !isMerge ? "changed" : MESSAGE_MARKS[mark]}</span>}
      </div>
      <div className="words">
        {text ?? <Words spans={message.content} />}
        {whole !== undefined && (
          <button className="link small rest" onClick={() => toggle(whole)}>
            {text === undefined ? "Show all" : "Show less"}
          </button>
        )}
      </div>
      {message.calls.map((call, index) => (
        <div key={index} className="call">
          {call.invalid ? (
            <Icon name="error" label="tool call that could not be parsed" />
          ) : (
            <Icon name="tools" label="tool call" />
          )}{" "}
          <b>{call.name}</b>({call.args})
        </div>
      ))}
    </div>
  );
}
