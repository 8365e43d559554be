// Ways to narrow the timeline: by a text, a node or a channel.
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import type { Filter, RunView } from "../view";
import { Icon, IconButton } from "./controls";
import { act } from "./host";

const HEADINGS = {
  channel: { icon: "history", words: "History of" },
  node: { icon: "filter", words: "Supersteps that run" },
};

export function TimelineBar({ timeline }: { timeline: RunView["timeline"] }): ReactNode {
  const { filter, showsMiddleware } = timeline;
  return (
    <div className="bar filtered">
      {filter && filter.by !== "text" ? (
        <>
          <Icon name={HEADINGS[filter.by].icon} />
          <h2>
            {HEADINGS[filter.by].words} <code>{filter.name}</code>
          </h2>
        </>
      ) : (
        <SearchBox searched={filter?.name ?? ""} />
      )}
      {filter && <IconButton icon="close" label="Show all supersteps" onClick={() => act("filter", null)} />}
      {!filter && showsMiddleware !== undefined && (
        <IconButton
          icon={showsMiddleware ? "fold" : "unfold"}
          label="Show middleware steps that did nothing"
          pressed={showsMiddleware}
          onClick={() => act("showMiddleware", !showsMiddleware)}
        />
      )}
      <Choices timeline={timeline} />
    </div>
  );
}

/** Searches on Enter and not on each key, since choosing a step also moves the debugger. */
function SearchBox({ searched }: { searched: string }) {
  const [text, setText] = useState(searched);
  useEffect(() => setText(searched), [searched]);
  function onKeyDown({ key, nativeEvent }: KeyboardEvent) {
    if (nativeEvent.isComposing || (key !== "Enter" && key !== "Escape")) return;
    const name = key === "Enter" ? text.trim() : "";
    setText(name);
    if (name && name === searched) act("move", 1);
    else act("filter", name ? { by: "text", name } : null);
  }
  return (
    <input
      aria-label="Search the recording"
      placeholder="Search"
      spellCheck={false}
      value={text}
      onChange={(event) => setText(event.target.value)}
      onKeyDown={onKeyDown}
    />
  );
}

function Choices({ timeline: { filter, nodes, channels } }: { timeline: RunView["timeline"] }) {
  const options = (by: Filter["by"], names: string[]) =>
    names.map((name) => (
      <option key={name} value={JSON.stringify({ by, name })}>
        {name}
      </option>
    ));
  return (
    <select
      aria-label="Filter by node or channel"
      title="Filter by node or channel"
      value={JSON.stringify(filter && filter.by !== "text" ? { by: filter.by, name: filter.name } : null)}
      onChange={(event) => act("filter", JSON.parse(event.target.value) as Filter | null)}
    >
      <option value="null">All supersteps</option>
      <optgroup label="Channels">{options("channel", channels)}</optgroup>
      <optgroup label="Nodes">{options("node", nodes)}</optgroup>
    </select>
  );
}
