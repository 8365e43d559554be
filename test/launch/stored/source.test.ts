import { expect, it } from "vitest";
import { hideSecrets, parseSource } from "../../../src/launch/stored/source";

it.each([
  ["postgresql://u:pw@h:5432/d", "postgresql://u@h:5432/d", "postgresql://u:pw@h:5432/d"],
  [
    "postgres://u:p@w/x#y?z@h/d?sslmode=require",
    "postgres://u@h/d?sslmode=require",
    "postgres://u:p%40w%2Fx%23y%3Fz@h/d?sslmode=require",
  ],
  ["postgresql+psycopg://u:p%40w@h/d", "postgresql://u@h/d", "postgresql://u:p%40w@h/d"],
  ["postgresql://u:100%@h/d", "postgresql://u@h/d", "postgresql://u:100%25@h/d"],
  [
    "postgresql://h:1/d?user=a@b&password=pw",
    "postgresql://h:1/d?user=a@b&password=…",
    "postgresql://h:1/d?user=a@b&password=pw",
  ],
  [
    "postgresql://a@b:pw@h/d?application_name=x@y",
    "postgresql://a@b@h/d?application_name=x@y",
    "postgresql://a@b:pw@h/d?application_name=x@y",
  ],
  ["http://localhost:2024", "http://localhost:2024", "http://localhost:2024"],
])("%s is named without its password", (given, label, url) => {
  expect(parseSource(given)).toMatchObject({ label, url });
});

it("hides a password however an error spells it", () => {
  expect(hideSecrets(parseSource("postgres://u:p%40w@h"), "p@w or p%40w")).toBe("[password] or [password]");
});
