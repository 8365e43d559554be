import type { StoredRequest } from "../../runtime/stored-protocol";
import type { Command, Prefix, Variables } from "./command";
import type { Manifest } from "./manifest";
import type { LaunchOptions } from "../options";

/** Launch options with absolute paths, env files merged into `env`, and an id of langgraph.json looked up. */
export interface Target extends LaunchOptions {
  cwd: string;
  defaults?: Variables;
  manifest?: Manifest;
  /** Set where the runner is to read a database through the graph, which then need not be named. */
  stored?: StoredRequest;
}

/** All that a launch needs to know about a language. `dist` is the folder of Superstep's bundles. */
export interface Language {
  handles(target: Target): boolean;
  /** Where `target.graph` is set, the command starts the runner, which reads the `Invocation` of handover.ts. */
  command(target: Target, dist: string): Pick<Command, "executable" | "setting" | "args"> & { env?: Variables };
  /** What puts the probe into each process of this language. Every launch gets it: `npm run dev` may start either. */
  injection(dist: string): Prefix[];
  /** The file of a module that langgraph.json names without a path. */
  locate?(source: string, manifest: Manifest): string | undefined;
}
