// Chat models come from many packages. They are recognised by name, since a node may return a reply by mistake.
import type { Call, Opaque, Value } from "../../interpreter/core/values";
import { namesChatModel, namesTextParser } from "../../syntax/conventions";
import { MESSAGE_FIELDS } from "./values";

/** What a package's function or class of this name makes. */
export function roleOfMade(name: string): Opaque["role"] {
  return namesChatModel(name) ? "chat-model" : namesTextParser(name) ? "text-chain" : undefined;
}

/** A chain gives what its last part does. */
export function chainRole(last: Value | undefined): Opaque["role"] {
  return last?.kind === "opaque" && (last.role === "chat-model" || last.role === "text-chain") ? last.role : undefined;
}

/** What a chat model, or a chain that ends in one, makes of a call whose result is otherwise unknown. */
export function fromModel(model: Opaque, name: string, call: Call, result: Opaque): Opaque {
  if (name === "pipe") return { ...result, role: chainRole(call.args[0]) };
  if (model.role !== "chat-model" && model.role !== "text-chain") return result;
  if (/^(bind|bind_?tools|with_?(config|retry))$/i.test(name)) return { ...result, role: model.role };
  if (!/^a?invoke$/.test(name)) return result;
  return model.role === "chat-model"
    ? { ...result, role: "message", knownKeys: MESSAGE_FIELDS, truthy: true }
    : { ...result, type: "string" };
}
