import { children, printable, type Recording } from "../../recording";
import type { Json } from "../../runtime/protocol";
import type { Position } from "../control";
import { refusals } from "../errors";
import { callStack, samePosition, stateAt } from "../stepping/positions";
import { channelNames, parseValue, plainJson } from "../views/expressions";
import type { Container } from "../views/references";
import type { Row } from "../views/rows";
import { scopesAt, stateRows } from "../views/scopes";
import type { Context, Handlers } from "./handlers";

export function variableRequests({ controller }: Context): Handlers {
  return {
    scopes({ frameId }) {
      const { references, recording, threads } = controller.launched;
      const frame = references.frames.get(frameId);
      const { thread, position } = frame;
      // This is how a client shows which frame the user has chosen.
      const inView = thread.stop && callStack(thread.position).some((level) => samePosition(level.position, position));
      if (inView) threads.focus = frame;
      const scopes = scopesAt(recording, position);
      return {
        scopes: scopes.map(({ name, rows }) => ({ name, expensive: false, ...references.expandable(rows, position) })),
      };
    },

    variables: (request) => ({ variables: controller.launched.references.variables(request) }),

    async setVariable({ variablesReference, name, value: text }) {
      const { references, recording } = controller.launched;
      const container = references.containers.get(variablesReference);
      const { position } = container;
      const keys = keysOf(recording, container, name);
      const value = withPart(recording, position, keys, parseValue(recording, position, text));
      await controller.setValue(keys[0]!, value, position);
      const row = rowAt(recording, position, keys);
      return { value: row?.text ?? text, type: row?.type, ...references.expandable(row?.children, position) };
    },
  };
}

/** The way from the state to the variable that the client calls `name`. */
function keysOf(recording: Recording, { rows: { place }, position }: Container, name: string): string[] {
  if (!place) throw refusals.notInState();
  const { keys, container } = place;
  const names =
    container === undefined
      ? channelNames(recording, position)
      : children(recording.values, container).map((child) => child.name);
  const key = names.find((known) => printable(known) === name);
  if (key === undefined) throw container === undefined ? refusals.unknownName(name, names) : refusals.staleReference();
  return [...keys, key];
}

/** The new value of the channel `keys[0]`, with `part` where the other keys lead. */
function withPart(recording: Recording, position: Position, [channel, ...keys]: string[], part: Json): Json {
  if (keys.length === 0) return part;
  const whole = plainJson(recording.values, stateAt(recording, position).get(channel!) ?? null, channel!);
  let holder = whole;
  keys.forEach((key, depth) => {
    if (typeof holder !== "object" || holder === null || !Object.hasOwn(holder, key)) throw refusals.staleReference();
    const fields = holder as Record<string, Json>;
    if (depth === keys.length - 1) fields[key] = part;
    else holder = fields[key]!;
  });
  return whole;
}

function rowAt(recording: Recording, position: Position, keys: string[]): Row | undefined {
  const state: Row = { name: "", text: "", children: stateRows(recording, position) };
  return keys.reduce<Row | undefined>(
    (row, key) => row?.children?.page(0, Infinity).find(({ name }) => name === key),
    state,
  );
}
