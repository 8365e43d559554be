// The inspector on large recordings of real runs, in headless Chromium. Needs the built `dist`.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Page } from "playwright-core";
import { READING, showSaved } from "../src/inspector/host/saved";
import { readInto } from "../src/recording/file/reader";
import { type Inspection, openInspector } from "../test/inspector/support/open";
import { launchBrowser } from "../test/support/browser";
import { median, percentile, report, time } from "./support/report";

const root = path.resolve(__dirname, "..");

const HEAD = `
import { AIMessage } from "@langchain/core/messages";
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
const list = () => Annotation({ reducer: (current, update) => current.concat(update), default: () => [] });`;

const PROGRAMS = {
  long: `${HEAD}
    const recent = Annotation({ reducer: (current, update) => [...current, ...update].slice(-20), default: () => [] });
    await new StateGraph(Annotation.Root({ turn: Annotation(), log: list(), messages: recent }))
      .addNode("talk", ({ turn }) => ({
        turn: turn + 1,
        log: ["turn " + turn],
        messages: [new AIMessage({ id: "m" + turn, content: "Reply " + turn })],
      }))
      .addEdge(START, "talk")
      .addConditionalEdges("talk", ({ turn }) => (turn < 10_000 ? "talk" : END), ["talk", END])
      .compile()
      .invoke({ turn: 0 }, { recursionLimit: 20_000 });`,
  // 40 MB in 20,000 documents and 10 MB in one text. Each step edits both and appends to the documents.
  large: `${HEAD}
    const document = (id) => ({ id, title: "Document " + id, body: (id + " lorem ipsum ").repeat(200).slice(0, 2000) });
    await new StateGraph(Annotation.Root({ turn: Annotation(), documents: Annotation(), text: Annotation() }))
      .addNode("revise", ({ turn, documents, text }) => ({
        turn: turn + 1,
        documents: [...documents.with(turn * 1000, document(-turn - 1)), document(documents.length)],
        text: text + " revision " + turn,
      }))
      .addEdge(START, "revise")
      .addConditionalEdges("revise", ({ turn }) => (turn < 12 ? "revise" : END), ["revise", END])
      .compile()
      .invoke({ turn: 0, documents: Array.from({ length: 20_000 }, (_, id) => document(id)), text: "some text ".repeat(1e6) });`,
  // 40 stages of a node that routes to one of four, which all lead to the next stage.
  wide: `${HEAD}
    const builder = new StateGraph(Annotation.Root({ log: list() })).addEdge(START, "stage0");
    for (let stage = 0; stage < 40; stage++) {
      const choices = [0, 1, 2, 3].map((choice) => "stage" + stage + "choice" + choice);
      for (const name of ["stage" + stage, ...choices]) builder.addNode(name, () => ({ log: [name] }));
      builder.addConditionalEdges("stage" + stage, () => choices[stage % 4], choices);
      for (const name of choices) builder.addEdge(name, stage < 39 ? "stage" + (stage + 1) : END);
    }
    await builder.compile().invoke({ log: [] }, { recursionLimit: 100 });`,
};

function record(folder: string, name: keyof typeof PROGRAMS): string {
  fs.writeFileSync(path.join(folder, `${name}.mjs`), PROGRAMS[name]);
  const args = [path.join(root, "dist/cli.js"), "trace", "--out", `${name}.superstep`, `${name}.mjs`];
  execFileSync(process.execPath, args, { cwd: folder, stdio: "inherit" });
  return path.join(folder, `${name}.superstep`);
}

/** Opens a file as the editor does. Gives the time to the first frame with a step in it, and to the end of the file. */
async function open(inspection: Inspection, file: string, size = {}): Promise<{ painted: number; read: number }> {
  const unused = () => Promise.reject(new Error("The benchmark uses no editor actions."));
  const editor = {
    copy: unused,
    save: unused,
    saveAsTest: unused,
    replay: unused,
    chooseCounterpart: unused,
    confirmRunAgain: unused,
  };
  const shows = (selector: string) =>
    inspection.page.evaluate(`new Promise(function look(resolve) {
      requestAnimationFrame(() => document.querySelector("${selector}") ? resolve() : look(resolve));
    })`);
  // The editor loads the page while it reads. Here one process would serve both, so they go in turn and are added.
  const loaded = await time(() => inspection.load(READING, size).then(() => shows(".notice")));
  const [painted, read] = await Promise.all([
    time(() => shows("main:has([role=option]) .channel")),
    time(() => showSaved(inspection.host, editor, (recording, afterChunk) => readInto(recording, file, afterChunk))),
  ]);
  await shows("[role=option][aria-selected=true]");
  return { painted: loaded + painted, read };
}

/** From a key in the timeline to the first frame that shows the other step, in its title and its row. */
function timeKey(page: Page, key: string): Promise<number> {
  return page.evaluate(`new Promise((resolve) => {
    const shown = () => document.querySelector(".step-title").textContent;
    const [before, start] = [shown(), performance.now()];
    document.querySelector("[role=listbox]").dispatchEvent(new KeyboardEvent("keydown", { key: "${key}", bubbles: true }));
    requestAnimationFrame(function look() {
      const drawn = shown() !== before && document.querySelector("[role=option][aria-selected=true]");
      drawn ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(look);
    });
  })`);
}

async function timeSteps(page: Page): Promise<number[]> {
  const samples = [];
  for (let round = 0; round < 4; round++) {
    // Each key must lead to another step, also in a run that is shorter than a page.
    for (const key of ["ArrowUp", "PageUp", "End", "Home", "ArrowDown", "PageDown", "Home", "End"]) {
      samples.push(await timeKey(page, key));
    }
  }
  return samples;
}

async function measureRun(inspection: Inspection, label: string, file: string): Promise<void> {
  const opens = [];
  for (let round = 0; round < 3; round++) opens.push(await open(inspection, file));
  report(`${label}: first paint`, median(opens.map(({ painted }) => painted)), "ms", 1000);
  report(`${label}: the whole file read`, median(opens.map(({ read }) => read)), "ms");
  const steps = await timeSteps(inspection.page);
  report(`${label}: choosing a step, median`, median(steps), "ms", 100);
  report(`${label}: choosing a step, 95th percentile`, percentile(steps, 0.95), "ms", 100);
  const largest = Math.max(...inspection.sent.map((message) => JSON.stringify(message).length));
  report(`${label}: largest message to the page`, largest / 1000, "kB");
}

async function measureGraph(inspection: Inspection, file: string): Promise<void> {
  const { page } = inspection;
  // In a small window the graph has a tab, and is not drawn before that is chosen.
  await open(inspection, file, { height: 600 });
  const drawn = await time(async () => {
    await page.getByRole("tab", { name: "Graph" }).click();
    await page.locator(".node").nth(199).waitFor({ state: "attached" });
  });
  report("200 nodes: laying out and drawing, once", drawn, "ms");
  const places = () =>
    page.evaluate<string[]>(`[...document.querySelectorAll(".node")].map((node) => node.style.cssText)`);
  const before = await places();
  report("200 nodes: choosing a step, 95th percentile", percentile(await timeSteps(page), 0.95), "ms", 100);
  const moved = (await places()).filter((place, index) => place !== before[index]);
  report("200 nodes: moved between steps", moved.length, "nodes", 0);
}

async function main(): Promise<void> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-bench-"));
  fs.symlinkSync(path.join(root, "node_modules"), path.join(folder, "node_modules"), "junction");
  const browser = await launchBrowser();
  try {
    const inspection = await openInspector(browser);
    await measureRun(inspection, "10,000 steps", record(folder, "long"));
    await measureRun(inspection, "50 MB state", record(folder, "large"));
    await measureGraph(inspection, record(folder, "wide"));
  } finally {
    await browser.close();
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

void main();
