import { createRequire } from "node:module";
import type * as Probe from "../probe";

/** The probe is a bundle of its own, so that the preload and the runner share one, and other processes never load it. */
export function loadProbe(): typeof Probe {
  return createRequire(__filename)("./node-probe.js") as typeof Probe;
}
