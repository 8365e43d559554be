import type { ReactNode } from "react";
import { nodeName } from "../../../recording/nodes";
import { edgeKey } from "../../edges";
import type { Activity, Drawing, EdgeKind } from "../../view";
import { type Box, edgeLabel, type Layout, type Point, type Route } from "./layout";

const KINDS: Record<EdgeKind, string> = { edge: "edge", join: "join", route: "route", goto: "goto", send: "Send" };
const STATES = { earlier: "taken earlier", taken: "taken", next: "taken next" };

export function Edges(props: { drawing: Drawing; layout: Layout; activity?: Activity }): ReactNode {
  const { drawing, layout, activity } = props;
  const states = new Map(activity?.edges);
  return (
    <svg className="edges" width={layout.width} height={layout.height} role="group" aria-label="Edges">
      {drawing.edges.map((edge, index) => {
        const [from, to] = [layout.nodes.get(edge.from), layout.nodes.get(edge.to)];
        if (!from || !to) return null;
        const { points, label } = layout.routes.get(edgeKey(edge)) ?? fallbackRoute(from, to);
        const state = states.get(index);
        const name = `${KINDS[edge.kind]} from ${nodeName(edge.from)} to ${nodeName(edge.to)}${state ? `, ${STATES[state]}` : ""}`;
        return (
          <g
            key={index}
            className={`edge kind-${edge.kind} ${state ?? (activity ? "untaken" : "")}`}
            role="img"
            aria-label={name}
          >
            <Arrow kind={edge.kind} points={points} />
            <text x={label.x} y={label.y}>
              {edgeLabel(edge)?.slice(0, 32)}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

export function Legend({ drawing }: { drawing: Drawing }): ReactNode {
  const sample = [
    { x: 0, y: 6 },
    { x: 28, y: 6 },
  ];
  const kinds = new Set(drawing.edges.map(({ kind }) => (kind === "join" ? "edge" : kind)));
  return [...kinds].map((kind) => (
    <span key={kind}>
      <svg className={`edge kind-${kind}`} width={30} height={12} aria-hidden>
        <Arrow kind={kind} points={sample} />
      </svg>
      {KINDS[kind]}
    </span>
  ));
}

function Arrow({ kind, points }: { kind: EdgeKind; points: Point[] }) {
  const [before, tip] = points.slice(-2) as [Point, Point];
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  const head = kind === "send" ? "M0 0l-6-4v8zM-6 0l-6-4v8z" : "M0 0l-7-4v8z";
  return (
    <>
      <path className="shaft" d={curve(points)} />
      <path className="head" d={head} transform={`translate(${tip.x} ${tip.y}) rotate(${angle})`} />
    </>
  );
}

/** A smooth line that starts and ends at the outer points and bends towards the others. */
function curve(points: Point[]): string {
  const [first, last] = [points[0]!, points.at(-1)!];
  const bends = points.slice(1, -1).map((point, index) => {
    const next = points[index + 2]!;
    const end = next === last ? last : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${point.x} ${point.y} ${end.x} ${end.y}`;
  });
  return `M${first.x} ${first.y}${bends.join("")}L${last.x} ${last.y}`;
}

/** For a loop on one node, or an edge that the layout did not know: straight down, or else round the right side. */
function fallbackRoute(from: Box, to: Box): Route {
  const gap = to.y - (from.y + from.height);
  if (gap > 0 && gap < 70) {
    const start = { x: from.x + from.width / 2, y: from.y + from.height };
    const end = { x: to.x + to.width / 2, y: to.y };
    return { points: [start, end], label: { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 } };
  }
  const start = { x: from.x + from.width, y: from.y + from.height * 0.75 };
  const end = { x: to.x + to.width, y: to.y + to.height * 0.25 };
  const x = Math.max(start.x, end.x) + (from === to ? 20 : 36);
  const points = [start, { x, y: start.y }, { x, y: end.y }, end];
  return { points, label: { x: x + 14, y: (start.y + end.y) / 2 } };
}
