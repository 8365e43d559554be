import type { Import } from "./front-end";

/** What a value was computed from: files, imports, and the values of other computations. */
export class Provenance extends Set<string | Import | Provenance> {}
