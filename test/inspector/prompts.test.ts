// How a prompt is marked against the one before, for the ways in which programs change their history.
import { expect, test } from "vitest";
import { answerText } from "../../src/inspector/host/answers";
import { callDetails } from "../../src/inspector/host/calls";
import type { Line } from "../../src/inspector/view";
import { record } from "./support/harness";

const SIGNS = { added: "+ ", removed: "- ", changed: "~ " };

function read({ mark, shown }: Line): string {
  const spans = shown.kind === "message" ? shown.content : "spans" in shown ? shown.spans : [shown];
  const words = spans.map((span) => ("mark" in span && span.mark ? `[${SIGNS[span.mark]}${span.text}]` : span.text));
  return (mark ? SIGNS[mark] : "") + words.join("");
}

const recorded = () => record("test/inspector/fixtures/prompts.mjs");

test("each prompt is marked against the one before", async () => {
  const recording = await recorded();
  const models = recording.calls.filter(({ kind }) => kind === "model");
  expect(models.map((call) => callDetails(recording, call).prompt!.lines.items.map(read))).toEqual([
    ["Answer in the style of a ship's captain, briefly.", "5 more messages", "turn 6", "turn 7", "turn 8", "turn 9"],
    ["9 unchanged messages", "turn 9"],
    ["1 unchanged message", "- 7 dropped messages", "+ Summary of the talk", "2 unchanged messages", "+ turn 10"],
    ["~ Answer in the style of a ship's [- captain][+ cook], briefly.", "3 unchanged messages", "turn 10"],
    ["- 5 dropped messages", "+ Translate every word that follows into Portuguese."],
  ]);
});

test("a changed answer starts from the text that the model or the tool gave", async () => {
  const { calls, values } = await recorded();
  expect(calls.slice(-3).map((call) => answerText(values, call))).toEqual(["Aye.", "Moored.", '{\n  "knots": 12\n}']);
});
