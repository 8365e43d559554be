export { whyNoOverride, type Override } from "./overrides";
export { whyNoTest } from "./testable";
export { Replay, type ReplayHost, type ReplayOptions } from "./replay";
