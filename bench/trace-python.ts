// What recording and debugging a Python program cost.
import path from "node:path";
import { pythons } from "../test/support/python";
import { reportOverhead } from "./support/overhead";

const program = path.join(__dirname, "support/traced.py");
void pythons.newest().then((python) => reportOverhead({ language: "Python", program, python, saver: "InMemorySaver" }));
