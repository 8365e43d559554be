export type { ProbeConnection } from "./connection";
export { LaunchError } from "./errors";
export { type Exit, launch, type LaunchHost, type Program } from "./launch";
export { findManifest } from "./manifest";
export { type LaunchOptions, parseOptions } from "./options";
