// What recording and debugging a JavaScript program cost.
import path from "node:path";
import { reportOverhead } from "./support/overhead";

void reportOverhead({ language: "Node", program: path.join(__dirname, "support/traced.mjs"), saver: "MemorySaver" });
