import { children, describe, type Description, printable, type Recording } from "../../recording";
import type { Json } from "../../runtime/protocol";
import type { Position } from "../control";
import { refusals } from "../errors";
import { callStack, samePosition, stateAt } from "../stepping/positions";
import { channelNames, parseValue, editableJson } from "../views/expressions";
import type { Container } from "../views/references";
import type { Row } from "../views/rows";
import { scopesAt, stateRows } from "../views/scopes";
import type { Context, Handlers } from "./handlers";

export function variableRequests({ client, controller }: Context): Handlers {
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
      return {
        value: row?.text ?? text,
        type: client.typeName(row?.type),
        ...references.expandable(row?.children, position),
      };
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
  const { values } = recording;
  let value = stateAt(recording, position).get(channel!) ?? null;
  const whole = [editableJson(values, value, channel!)];
  let slot: Slot = [whole, 0];
  for (const key of keys) {
    const parts = children(values, value);
    const index = parts.findIndex(({ name }) => name === key);
    if (index < 0) throw refusals.staleReference();
    slot = slotIn(Reflect.get(...slot) as object, describe(values, value).kind, key, index);
    value = parts[index]!.value;
  }
  Reflect.set(...slot, part);
  return whole[0]!;
}

type Slot = [holder: object, key: string | number];

/** Where `toJson` puts a container's child. */
function slotIn(json: object, kind: Description["kind"], key: string, index: number): Slot {
  if (kind === "object") return [json, key];
  if (kind === "map") return [(json as { entries: Json[][] }).entries[index]!, 1];
  return [Array.isArray(json) ? json : (json as { items: Json[] }).items, index];
}

function rowAt(recording: Recording, position: Position, keys: string[]): Row | undefined {
  const state: Row = { name: "", text: "", children: stateRows(recording, position) };
  return keys.reduce<Row | undefined>(
    (row, key) => row?.children?.page(0, Infinity).find(({ name }) => name === key),
    state,
  );
}
