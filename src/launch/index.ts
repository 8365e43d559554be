export type { ProbeConnection } from "./connection";
export { LaunchError, type NameSetting } from "./errors";
export { type Exit, launch, type LaunchHost, type Program } from "./launch";
export { isSameSecret } from "./server";
export { findManifest } from "./manifest";
export { type LaunchOptions, parseOptions } from "./options";
export { TERMINAL_TITLE } from "./terminal";
