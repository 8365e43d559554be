// Runs TypeScript in a project that has no tsx: `node --import <this> program.ts`.
// The loader also compiles files that a test imports while its mocks are in place, so it gets Node's originals.
import path from "node:path";
import { prepareBundle } from "../../originals";

prepareBundle(path.join(__dirname, "node-typescript-loader.js"))();
