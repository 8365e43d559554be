import type { DebugProtocol } from "@vscode/debugprotocol";
import { children, printable, type Recording } from "../../recording";
import type { Position } from "../control";
import { type Keys, keysOfExpression, patchForText } from "../editing/variables";
import { refusals } from "../errors";
import { callStack, channelNames, samePosition } from "../stepping/positions";
import type { Container } from "../views/references";
import type { Row } from "../views/rows";
import { scopesAt, stateRows } from "../views/scopes";
import type { Context, Handlers } from "./handlers";

export function variableRequests({ client, controller }: Context): Handlers {
  async function set(position: Position, keys: Keys, text: string): Promise<DebugProtocol.SetVariableResponse["body"]> {
    const { references, recording } = controller.launched;
    const patch = patchForText(recording, position, keys, text);
    if (patch !== undefined) await controller.setValueAt(position, keys[0], patch);
    const row = rowAt(recording, position, keys);
    return {
      value: row?.text ?? text,
      type: client.typeName(row?.type),
      ...references.expandable(row?.children, position),
    };
  }

  return {
    scopes({ frameId }) {
      const { references, recording, threads } = controller.launched;
      const frame = references.frames.get(frameId);
      const { thread, position } = frame;
      // A request for scopes is the only sign of which frame the user has chosen.
      const inView = thread.stop && callStack(thread.position).some((level) => samePosition(level.position, position));
      if (inView) threads.focus = frame;
      const scopes = scopesAt(recording, position);
      return {
        scopes: scopes.map(({ name, rows }) => ({ name, expensive: false, ...references.expandable(rows, position) })),
      };
    },

    variables: (request) => ({ variables: controller.launched.references.variables(request) }),

    setVariable({ variablesReference, name, value }) {
      const { references, recording } = controller.launched;
      const container = references.containers.get(variablesReference);
      return set(container.position, keysOf(recording, container, name), value);
    },

    setExpression({ expression, frameId, value }) {
      const { references, recording, threads } = controller.launched;
      const position = (frameId ? references.frames.get(frameId) : threads.focus)?.position;
      if (!position) throw refusals.running();
      return set(position, keysOfExpression(recording, position, expression), value);
    },
  };
}

/** The keys that lead from the state to the variable that the client calls `name`. */
function keysOf(recording: Recording, { rows: { place }, position }: Container, name: string): Keys {
  if (!place) throw refusals.notInState();
  const { keys, container } = place;
  const names =
    container === undefined
      ? channelNames(recording, position)
      : children(recording.values, container).map((child) => child.name);
  const key = names.find((known) => printable(known) === name);
  if (key === undefined) throw container === undefined ? refusals.unknownName(name, names) : refusals.staleReference();
  return [...keys, key] as string[] as Keys;
}

function rowAt(recording: Recording, position: Position, keys: string[]): Row | undefined {
  const state: Row = { name: "", text: "", children: stateRows(recording, position) };
  return keys.reduce<Row | undefined>(
    (row, key) => row?.children?.page(0, Infinity).find(({ name }) => name === key),
    state,
  );
}
