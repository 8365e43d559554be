import fc from "fast-check";
import { expect, test } from "vitest";
import type { ProbeEvent } from "../../src/runtime/protocol";
import { RequestBodies } from "../../src/runtime/request-bodies";

const request = (text: string): ProbeEvent => ({
  type: "http",
  call: 1,
  startedAt: 0,
  method: "POST",
  url: "http://localhost/",
  body: { text },
});
const HISTORY = "message ".repeat(2000);

test("every body arrives whole, even where two part in the middle of a character", () => {
  const ending = fc.array(fc.constantFrom("a", "😀", "😁", '"', "\n", "\ud83d"), { maxLength: 5 });
  const text = fc.tuple(fc.constantFrom("", HISTORY, `x${HISTORY}`), ending).map((parts) => parts.flat().join(""));
  const arrivesWhole = fc.property(fc.array(text), (texts) => {
    const [probe, host] = [new RequestBodies(), new RequestBodies()];
    for (const event of texts.map(request)) {
      const line = Buffer.from(JSON.stringify(probe.shorten(event))).toString();
      expect(host.restore(JSON.parse(line))).toEqual(event);
    }
  });
  fc.assert(arrivesWhole, { seed: 1 });
});

test("only what a chat has added is sent, though a short request came between", () => {
  const bodies = new RequestBodies();
  const sent = [HISTORY, "lookup", `${HISTORY}more`].map((text) => bodies.shorten(request(text)));
  expect(sent[2]).toMatchObject({ kept: HISTORY.length, body: { text: "more" } });
});
