// React Flow gives pan and zoom. What moves under it is drawn here, from the layout.
import { ReactFlow, ReactFlowProvider, useReactFlow, ViewportPortal } from "@xyflow/react";
import { type FocusEvent, type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { START } from "../../../recording/model";
import type { Activity, Drawing } from "../../view";
import { Icon, IconButton } from "../controls";
import { arrange, READABLE_ZOOM, wholeZoom } from "./arrange";
import { Legend } from "./Edges";
import type { Box, Size } from "./geometry";
import { type Arrangement, layOut } from "./layout";
import { Sheet } from "./Sheet";

interface GraphProps {
  drawing: Drawing;
  activity?: Activity;
  breakpoints: string[];
}

/** Small enough to fit a chain of several hundred nodes in the panel. */
const SMALLEST_ZOOM = 0.03;
/** A small graph is enlarged no further, so that its names stay near the size of the code's. */
const LARGEST_FIT = 1.15;
/** The pixels that an arrow key pans by: about one row of nodes. */
const PAN_PIXELS = 60;

export function Graph(props: GraphProps): ReactNode {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function Canvas({ drawing, activity, breakpoints }: GraphProps) {
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>();
  const [ready, setReady] = useState(false);
  const [opened, setOpened] = useState<string[]>([]);
  /** Once the user has panned or zoomed, the arrangement and the viewport are theirs, through edits and resizes. */
  const [kept, setKept] = useState<Arrangement>();
  const fitting = useMemo(() => size && arrange(drawing, opened, size), [drawing.key, opened, size]);
  const arrangement = kept ?? fitting;
  const layout = arrangement && layOut(drawing, opened, arrangement);
  const active = activity?.nodes[0] && layout?.nodes.get(activity.nodes[0][0]);
  const keep = () => setKept(arrangement);

  /** Puts `box` as near the middle as it can be without leaving empty a side that the graph could fill. */
  function centre(box: Box, zoom: number) {
    if (!size || !layout) return;
    const offset = (frameLength: number, whole: number, middle: number) => {
      const spare = frameLength - whole * zoom;
      return spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, frameLength / 2 - middle * zoom));
    };
    const x = offset(size.width, layout.width, box.x + box.width / 2);
    void flow.setViewport({ x, y: offset(size.height, layout.height, box.y + box.height / 2), zoom });
  }
  /** A graph that would need a zoom under `least` is shown from its active node, or from its start. */
  function fit(least: number) {
    if (!size || !layout) return;
    centre(active ?? layout.nodes.get(START)!, Math.max(least, Math.min(LARGEST_FIT, wholeZoom(layout, size))));
  }
  function bringIntoView(box: Box) {
    const { x, y, zoom } = flow.getViewport();
    const [left, top] = [x + box.x * zoom, y + box.y * zoom];
    const inside = size && left + box.width * zoom <= size.width && top + box.height * zoom <= size.height;
    if (left < 0 || top < 0 || !inside) centre(box, zoom);
  }

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry!.contentRect.height > 0 && setSize(entry!.contentRect));
    observer.observe(frame.current!);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (!kept) fit(READABLE_ZOOM);
  }, [layout, size, ready]);
  useEffect(() => active && bringIntoView(active), [active]);

  function onFocus({ target }: FocusEvent<HTMLElement>) {
    if (!target.closest(".sheet") || !target.matches(":focus-visible")) return;
    const { x, y, width, height } = target.getBoundingClientRect();
    const { zoom } = flow.getViewport();
    bringIntoView({ ...flow.screenToFlowPosition({ x, y }), width: width / zoom, height: height / zoom });
  }
  function onKeyDown(event: KeyboardEvent) {
    const { x, y, zoom } = flow.getViewport();
    const [right, down] =
      { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (right === undefined || down === undefined) return;
    event.preventDefault();
    keep();
    void flow.setViewport({ x: x - right * PAN_PIXELS, y: y - down * PAN_PIXELS, zoom });
  }
  function fitWhole() {
    fit(SMALLEST_ZOOM);
    keep();
  }
  const toggle = (path: string) =>
    setOpened(opened.includes(path) ? opened.filter((other) => other !== path) : [...opened, path]);
  // Every new view renders the canvas, and most of them change nothing in a drawing of hundreds of parts.
  const sheet = useMemo(
    () => layout && <Sheet {...{ drawing, layout, activity, breakpoints }} path="" onToggle={toggle} />,
    [drawing, layout, activity, opened, JSON.stringify(breakpoints)],
  );

  return (
    <section className="graph" aria-label="Graph" onKeyDown={onKeyDown}>
      <div className="zoom">
        <IconButton icon="zoom-in" label="Zoom in" onClick={() => void flow.zoomIn().then(keep)} />
        <IconButton icon="zoom-out" label="Zoom out" onClick={() => void flow.zoomOut().then(keep)} />
        <IconButton icon="screen-full" label="Fit the whole graph" onClick={fitWhole} />
      </div>
      <div className="frame" ref={frame} onFocus={onFocus}>
        <ReactFlow
          minZoom={SMALLEST_ZOOM}
          panActivationKeyCode={null}
          disableKeyboardA11y
          proOptions={{ hideAttribution: true }}
          onMove={(byUser) => byUser && keep()}
          onInit={() => setReady(true)}
        >
          <ViewportPortal>{sheet}</ViewportPortal>
        </ReactFlow>
      </div>
      <div className="legend">
        <Legend drawing={drawing} />
        {activity && (
          <>
            <span className="ran">
              <Icon name="check" /> ran
            </span>
            <span className="next">
              <Icon name="debug-stackframe" /> next
            </span>
          </>
        )}
      </div>
    </section>
  );
}
