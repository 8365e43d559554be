import type { Interpreter } from "../core/machine";
import { callValue } from "./calls";
import { evaluate } from "./expressions";
import { runBlock } from "./statements";

/** Closes the recursion: the files before this one call these through `Machine.interpreter`, not by import. */
export const interpreter: Interpreter = { evaluate, runBlock, callValue };
