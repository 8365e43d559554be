export type { ProbeConnection } from "./connection";
export { LaunchError, type NameSetting } from "./errors";
export { type Exit, launch, type LaunchHost, type Program } from "./launch";
export { isSameSecret } from "./server";
export { findManifest } from "./manifest";
export { type LaunchOptions, parseOptions } from "./options";
export {
  listThreads,
  type OpenedThread,
  openThread,
  type Restart,
  type ThreadList,
  type ThreadSummary,
} from "./stored";
export { TERMINAL_TITLE } from "./terminal";
export { feed, readForReplay } from "./recorded/feed";
export { launchIn, recordExit, recordLaunch } from "./recorded/launch-record";
export { prepareTest, type PreparedTest, type TestOptions } from "./recorded/prepare-test";
export { runTest, saveAsTest, type TestResult } from "./recorded/run-test";
