import type { Import } from "./front-end";

/** The files and imports that a value was computed from. A cached result is valid until one of them changes. */
export class Provenance extends Set<string | Import | Provenance> {}
