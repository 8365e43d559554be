import type { ChannelHeading } from "./view";

type Scope = ChannelHeading["scopes"][number];

/** In a graph with one schema every channel is input and output, and marking them all would tell nothing. */
export function scopesOf(channel: Record<Scope, boolean>, all: readonly Record<Scope, boolean>[]): Scope[] {
  if (all.every(({ input, output }) => input && output)) return [];
  return (["input", "output", "private"] as const).filter((scope) => channel[scope]);
}
