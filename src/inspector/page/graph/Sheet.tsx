import type { ReactNode } from "react";
import { END, START } from "../../../recording/model";
import type { Activity, Drawing } from "../../view";
import { Disclosure, Icon, IconButton, SourceLink } from "../controls";
import { act } from "../host";
import { Edges } from "./Edges";
import type { Box, Layout } from "./geometry";
import { pathTo } from "./layout";

interface SheetProps {
  drawing: Drawing;
  layout: Layout;
  activity?: Activity;
  breakpoints: string[];
  /** The subgraph nodes that lead here. */
  path: string;
  onToggle: (path: string) => void;
}

const MARKS = {
  ran: { icon: "check", label: "ran" },
  next: { icon: "debug-stackframe", label: "runs next" },
  again: { icon: "sync", label: "ran, and runs next" },
  failed: { icon: "error", label: "failed" },
  cancelled: { icon: "circle-slash", label: "cancelled" },
  interrupted: { icon: "question", label: "interrupted" },
  answered: { icon: "comment", label: "answered" },
};

function placed({ x, y, width, height }: Box) {
  return { left: x, top: y, width, height };
}

/** One graph, with its opened subgraphs inside their nodes. */
export function Sheet({ drawing, layout, activity, breakpoints, path, onToggle }: SheetProps): ReactNode {
  const marks = new Map(activity?.nodes);
  const inners = new Map(activity?.inner);
  const terminal = (name: string, text: string) => {
    const box = layout.nodes.get(name);
    return (
      box && (
        <div className={`terminal ${marks.get(name) ?? ""}`} style={placed(box)}>
          {text}
        </div>
      )
    );
  };
  return (
    <div className="sheet" style={{ width: layout.width, height: layout.height }}>
      <Edges drawing={drawing} layout={layout} activity={activity} />
      {terminal(START, "START")}
      {drawing.nodes.map(({ name, source, defer, subgraph }) => {
        const box = layout.nodes.get(name)!;
        const mark = marks.get(name);
        const stops = breakpoints.includes(name);
        return (
          <div key={name} className={`node ${mark ?? ""}`} style={placed(box)} role="group" aria-label={`Node ${name}`}>
            <div className="title nopan">
              <IconButton
                icon={stops ? "debug-breakpoint" : "debug-breakpoint-unverified"}
                label={`Breakpoint on ${name}`}
                pressed={stops}
                onClick={() => act("toggleBreakpoint", name)}
              />
              <SourceLink name={name} source={source} />
              {drawing.openRouters.includes(name) && (
                <Icon name="git-branch" label="may lead to nodes that no edge shows" />
              )}
              {defer && <Icon name="watch" label="deferred" />}
              {mark && <Icon name={MARKS[mark].icon} label={MARKS[mark].label} />}
              {subgraph && (
                <Disclosure
                  open={!!box.inner}
                  label={`Subgraph ${name}`}
                  onToggle={() => onToggle(pathTo(path, name))}
                />
              )}
            </div>
            {subgraph && box.inner && (
              <Sheet
                drawing={subgraph}
                layout={box.inner}
                activity={inners.get(name)}
                breakpoints={breakpoints}
                path={pathTo(path, name)}
                onToggle={onToggle}
              />
            )}
          </div>
        );
      })}
      {drawing.edges.some(({ to }) => to === END) && terminal(END, "END")}
    </div>
  );
}
