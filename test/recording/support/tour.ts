import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { makeProject, superstep } from "../../support/project";

/** A recording of `fixtures/tour.mjs` in format version 1. It must always open, so it is never written again. */
export const sample = path.join(__dirname, "../fixtures/version-1.superstep");

/** Records `fixtures/tour.mjs` on real LangGraph, and gives the file. */
export async function recordTour(): Promise<string> {
  const cwd = makeProject({ "tour.mjs": fs.readFileSync(path.join(__dirname, "../fixtures/tour.mjs")) });
  expect(await superstep(["trace", "--out", "tour.superstep", "tour.mjs"], { cwd })).toMatchObject({ status: 0 });
  return path.join(cwd, "tour.superstep");
}
