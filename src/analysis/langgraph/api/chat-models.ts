// Chat models come from many packages. They are recognised by name, since a node may return a reply by mistake.
import type { Call, Opaque, Value } from "../../interpreter/core/values";
import { namesChatModel, namesTextParser } from "../../syntax/conventions";
import { MESSAGE_FIELDS } from "./values";

/** The role of what a package's function or class of this name returns. */
export function roleOfMade(name: string): Opaque["role"] {
  return namesChatModel(name) ? "chat-model" : namesTextParser(name) ? "text-chain" : undefined;
}

/** A chain returns what its last part returns. */
export function chainRole(last: Value | undefined): Opaque["role"] {
  return last?.kind === "opaque" && (last.role === "chat-model" || last.role === "text-chain") ? last.role : undefined;
}

/** Adds what is known about the result of a method of a chat model, or of a chain that ends in one. */
export function modelMethodResult(model: Opaque, name: string, call: Call, result: Opaque): Opaque {
  if (name === "pipe") return { ...result, role: chainRole(call.args[0]) };
  if (model.role !== "chat-model" && model.role !== "text-chain") return result;
  if (/^(bind|bind_?tools|with_?(config|retry))$/i.test(name)) return { ...result, role: model.role };
  if (!/^a?invoke$/.test(name)) return result;
  return model.role === "chat-model"
    ? { ...result, role: "message", knownKeys: MESSAGE_FIELDS, truthy: true }
    : { ...result, type: "string" };
}
