import { field } from "../values/reflect";
import { EMPTY } from "./channels";
import type { Channel } from "./internals";

const OVERWRITE = "__overwrite__";

/** The value inside an `Overwrite`, or `EMPTY` if `update` is none. */
export function overwriteValue(update: unknown): unknown {
  if (field(update, "type") === OVERWRITE) return field(update, "value");
  return field(update, OVERWRITE) === undefined ? EMPTY : field(update, OVERWRITE);
}

/** Whether the channel gives all the updates of a superstep to one call of the user's reducer, as a DeltaChannel does. */
export function hasBatchReducer(channel: Channel): boolean {
  return channel.reducer !== undefined;
}
