// A graph as its source declares it, with its channels and findings.
import type { ReactNode } from "react";
import type { PreviewChannel } from "../../analysis/ide/preview-model";
import { atMost } from "../../recording/nodes";
import { scopesOf } from "../scopes";
import type { Note, PreviewView } from "../view";
import { PRIVATE_NOTE, Scopes } from "./channels";
import { Icon, Notes, SourceLink } from "./controls";
import { Graph } from "./graph/Graph";

const STALE: Note = {
  severity: "warning",
  text: "This graph is not in the source at present, so it is drawn as it last was. Finish the edit, or choose Show Graph above another graph.",
};

export function Preview({ view: { id, graph, drawing, stale, breakpoints } }: { view: PreviewView }): ReactNode {
  const findings = graph.findings.map(({ severity, message, place }): Note => ({
    severity: severity === "hint" ? "info" : severity,
    text: message,
    source: place,
  }));
  const unknown = graph.unknown.map(({ reason, place }): Note => ({ severity: "info", text: reason, source: place }));
  return (
    <>
      <header className="bar">
        <Icon name="type-hierarchy-sub" />
        <h1>
          <SourceLink name={graph.name} source={graph.place} /> <span className="dim">drawn from source</span>
        </h1>
      </header>
      {stale && <Notes notes={[STALE]} />}
      <div className="panes preview">
        <Graph key={id} drawing={drawing} breakpoints={breakpoints} />
        <div className="facts" role="group" aria-label="Findings and channels" tabIndex={0}>
          <section aria-label="Findings">
            <h2>Findings</h2>
            <Notes notes={findings} />
            {findings.length === 0 && (
              <p className="hint">{unknown.length ? "None in the parts that were understood." : "None."}</p>
            )}
          </section>
          {unknown.length > 0 && (
            <section aria-label="Not understood">
              <h2>Not understood, so not checked</h2>
              <Notes notes={unknown} />
            </section>
          )}
          <section aria-label="Channels">
            <h2>Channels</h2>
            <Channels channels={graph.channels} />
          </section>
        </div>
      </div>
    </>
  );
}

function Channels({ channels }: { channels: PreviewChannel[] }) {
  if (channels.length === 0) return <p className="hint">None were found in the source.</p>;
  return (
    <>
      <table>
        <thead>
          <tr>
            <th>Name</th>
            <th>Reducer</th>
            <th>Written by</th>
          </tr>
        </thead>
        <tbody>
          {channels.map((channel) => (
            <tr key={channel.name}>
              <td>
                <SourceLink name={channel.name} source={channel.place} />{" "}
                <Scopes scopes={scopesOf(channel, channels)} />
              </td>
              <td title={channel.reducerText}>
                {channel.reducer === "opaque" ? (channel.reducerText ?? "custom") : channel.reducer}
              </td>
              <td title={channel.writers.join(", ")}>{atMost(channel.writers).join(", ")}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {channels.some((channel) => channel.private) && <p className="hint">{PRIVATE_NOTE}</p>}
    </>
  );
}
