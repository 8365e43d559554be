import "@vscode/codicons/dist/codicon.css";
import "@xyflow/react/dist/base.css";
import "./styles/base.css";
import "./styles/timeline.css";
import "./styles/step.css";
import "./styles/values.css";
import "./styles/graph.css";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { connect } from "./host";

// When the editor gives the focus back, as after showing a stop's source, it goes to the page and to nothing in it.
let focused: HTMLElement | undefined;
window.addEventListener("focusin", ({ target }) => target instanceof HTMLElement && (focused = target));
window.addEventListener(
  "focus",
  () => document.activeElement === document.body && focused?.focus({ preventScroll: true }),
);

connect();
createRoot(document.getElementById("root")!).render(<App />);
