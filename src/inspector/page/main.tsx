import "@vscode/codicons/dist/codicon.css";
import "@xyflow/react/dist/base.css";
import "./styles/base.css";
import "./styles/notes.css";
import "./styles/timeline.css";
import "./styles/step.css";
import "./styles/form.css";
import "./styles/preview.css";
import "./styles/values.css";
import "./styles/graph.css";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { trackFocus } from "./focus";
import { connect } from "./host";

trackFocus();
connect();
createRoot(document.getElementById("root")!).render(<App />);
