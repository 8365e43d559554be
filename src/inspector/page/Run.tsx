import { type ReactNode, useState, useSyncExternalStore } from "react";
import type { RunView } from "../view";
import { Changes } from "./Changes";
import { StateList } from "./channels";
import { Icon, IconButton, Notes } from "./controls";
import { Graph } from "./graph/Graph";
import { act, useAnswer } from "./host";
import { Tabs } from "./Tabs";
import { Timeline } from "./Timeline";
import { Questions, Turn } from "./Waiting";
import { Waterfall } from "./Waterfall";

type Tab = "Changes" | "State" | "Time" | "Graph";

const STATUS_ICONS = { running: "pulse", stopped: "debug-pause", ended: "debug-stop", saved: "history" };

export function Run({ view }: { view: RunView }): ReactNode {
  const { status, step } = view;
  const graphBeside = useHasRoomForGraph();
  const tabs: Tab[] = graphBeside ? ["Changes", "State", "Time"] : ["Changes", "State", "Time", "Graph"];
  const [wanted, setWanted] = useState<Tab>("Changes");
  const tab = tabs.includes(wanted) ? wanted : "Changes";
  const actions = (
    <>
      <h2 className="step-title">
        <span className="dim" title={step.graph}>
          {step.graph}
        </span>{" "}
        <b>Superstep {step.at.step}</b>
      </h2>
      {step.can.runAgain && (
        <IconButton icon="debug-restart-frame" label="Run again from here" onClick={() => act("runAgain", step.at)} />
      )}
      <IconButton icon="copy" label="Copy the state as JSON" onClick={() => act("copy", step.at, null)} />
    </>
  );
  return (
    <>
      <header className="bar">
        <Icon name={STATUS_ICONS[status.state]} />
        <h1 aria-live="polite" title={status.text}>
          {status.text}
        </h1>
        {view.can.replay && (
          <IconButton icon="debug-rerun" label="Replay with Edits" onClick={() => act("replay", step.at)} />
        )}
        <IconButton icon="git-compare" label="Compare Runs" onClick={() => act("compare", step.at)} />
        {view.can.saveAsTest && <IconButton icon="beaker" label="Save as Test" onClick={() => act("saveAsTest")} />}
        {view.can.save && <IconButton icon="save" label="Save the recording" onClick={() => act("save")} />}
      </header>
      <Notes notes={view.problems.map((text) => ({ severity: "warning", text }))} />
      <div className="panes of-run">
        <Timeline timeline={view.timeline} />
        <Tabs names={tabs} chosen={tab} onChoose={setWanted} aside={actions}>
          <Questions view={view} />
          {tab === "Changes" && <Changes key={view.recording} step={step} />}
          {tab === "State" && <StateList key={view.recording} step={step} which="all" />}
          {tab === "Time" && <Waterfall key={view.recording} at={step.at} />}
          {tab === "Graph" && <RunGraph view={view} />}
        </Tabs>
        {graphBeside && <RunGraph view={view} />}
      </div>
      {view.nextTurn && <Turn turn={view.nextTurn} />}
    </>
  );
}

function RunGraph({ view }: { view: RunView }): ReactNode {
  const graph = useAnswer("graph", view.step.at)?.result;
  return graph && <Graph key={graph.drawing.key} {...graph} breakpoints={view.breakpoints} />;
}

/** These sizes leave a step about 400 by 400 px, in the places that graph.css gives the graph. */
function useHasRoomForGraph(): boolean {
  return useSyncExternalStore(onResize, () => innerWidth >= 760 || innerHeight >= (innerWidth >= 520 ? 680 : 900));
}

function onResize(listener: () => void): () => void {
  window.addEventListener("resize", listener);
  return () => window.removeEventListener("resize", listener);
}
