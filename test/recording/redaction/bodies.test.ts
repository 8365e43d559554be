import { expect, test } from "vitest";
import { Recording } from "../../../src/recording";
import { RedactedCopy } from "../../../src/recording/redaction";
import type { Body } from "../../../src/runtime/protocol";

const SECRET = "FAKEenvZq81xkPw04mmTy";

/** The body of a response, as a file would hold it. */
function redacted(body: Body, url = "https://example.com/"): string {
  const recording = new Recording();
  recording.environment.push(["SHOP_TOKEN", SECRET]);
  const connection = recording.connect();
  connection.accept({ type: "http", call: 1, startedAt: 0, method: "GET", url });
  connection.accept({ type: "httpEnd", call: 1, milliseconds: 1, status: 200, body });
  const copy = RedactedCopy.of(recording);
  expect(JSON.stringify(copy.events)).not.toMatch(/FAKE|xkPw/);
  const kept = copy.calls[0]!.exchanges[0]!.response!.body!;
  return Buffer.from(copy.values.text(kept.value)!, kept.form === "base64" ? "base64" : "utf8").toString("latin1");
}

const events = (...pieces: string[]) => pieces.map((text) => `data: ${JSON.stringify({ text })}\r\n\r\n`).join("");
const lines = (...pieces: string[]) => pieces.map((text) => `${JSON.stringify({ text })}\n`).join("");
const field = (value: string) => `--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n${value}\r\n--b--\r\n`;

test.each([
  ["JSON", '{ "access_token": "FAKEabc123", "ttl": 1.0 }', '{ "access_token": "[redacted]", "ttl": 1.0 }'],
  ["JSON's escapes", `{"a":"x \\u0046${SECRET.slice(1)}"}`, '{"a":"x [redacted]"}'],
  ["a number", '{"password": 12345678, "n": 1}', '{"password":"[redacted]","n":1}'],
  ["events", events("It is FAKEe", "nvZq81x", "kPw04mmTy.", " Bye"), events("It is [redacted]", "", ".", " Bye")],
  ["a name in events", events('{"password": "', "FAKE tw", 'o"}'), events('{"password": "', "[redacted]", '"}')],
  ["events with no secret", events("set api_key=", ""), events("set api_key=", "")],
  ["plain events", "data: FAKEenvZq81\n\ndata: xkPw04mmTy\n\n", "data: [redacted]\n\ndata: \n\n"],
  ["lines of JSON", lines("FAKEenvZq81", "xkPw04mmTy!"), lines("[redacted]", "!")],
  ["a list of pieces", '["a FAKEenvZq81","xkPw04mmTy!"]', '["a [redacted]","!"]'],
  ["a URL in a URL", "/go?to=%2Fback%3Ftoken%3DFAKE1234%26a%3D1", "/go?to=%2Fback%3Ftoken%3D[redacted]%26a%3D1"],
  ["a form", field("FAKE two"), field("[redacted]")],
])("only the secret is taken out of %s", (_, text, expected) => {
  expect(redacted({ text })).toBe(expected);
});

test("only the secret is taken out of bytes", () => {
  const base64 = Buffer.from(`\xff${SECRET}${field("FAKE two")}`, "latin1").toString("base64");
  expect(redacted({ base64 })).toBe(`\xff[redacted]${field("[redacted]")}`);
});

test("the answer of a secret store is redacted whole", () => {
  expect(redacted({ text: '{"value":"FAKE"}' }, "https://shop.vault.azure.net/secrets/db")).toBe("[redacted]");
});
