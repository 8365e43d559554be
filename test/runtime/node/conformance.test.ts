// Stops, edits and what only JavaScript has, on every supported line of LangGraph.
import { beforeAll, describe } from "vitest";
import { agents } from "./conformance/agents";
import { channels } from "./conformance/channels";
import { control } from "./conformance/control";
import { interrupts } from "./conformance/interrupts";
import { merges } from "./conformance/merges";
import { plans } from "./conformance/plans";
import { statuses } from "./conformance/statuses";
import { streams } from "./conformance/streams";
import { loadLangGraph, type Library } from "./support/debugged";
import { versions } from "./support/versions";

describe.each(Object.keys(versions) as (keyof typeof versions)[])("LangGraph %s", (version) => {
  const lg = {} as Library;
  beforeAll(async () => void Object.assign(lg, loadLangGraph(await versions[version]())));
  for (const suite of [merges, channels, plans, control, interrupts, agents, statuses, streams]) suite(lg, version);
});
