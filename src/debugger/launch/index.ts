export type { ProbeConnection } from "./connection";
export { LaunchError } from "./errors";
export { type Exit, launch, type LaunchHost, type Program } from "./launch";
export { findManifest, type Manifest } from "./manifest";
export { type LaunchOptions, parseOptions } from "./options";
export type { TerminalRequest } from "./terminal";
