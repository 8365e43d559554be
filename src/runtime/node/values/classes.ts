// Finds the program's own copy of a class or function by its name. The probe may load no library of its own.
import { allFunctions } from "../v8";
import { functionName, messageClasses, prototypes, sourceText } from "./reflect";

type MessageClass = new (fields: object) => object;

/** Listing the heap takes a tenth of a second or more, so one list serves every name. */
let byName: Map<string, WeakRef<object>[]> | undefined;
/** The names that a fresh list did not have either. */
const missing = new Set<string>();

export function findFunction(name: string, fits: (candidate: object) => boolean): object | undefined {
  const find = () =>
    byName
      ?.get(name)
      ?.map((reference) => reference.deref())
      .find((candidate) => candidate && fits(candidate));
  const known = find();
  if (known || missing.has(name)) return known;
  // The module may have been loaded since the last list was made.
  byName = listByName();
  const found = find();
  if (!found) missing.add(name);
  return found;
}

export function findMessageClass(name: string): MessageClass | undefined {
  const isMessage = (candidate: object) =>
    prototypes(candidate).some((base) => sourceText(base).includes("additional_kwargs"));
  if (messageClasses.has(name) || !/Message(Chunk)?$/.test(name)) return messageClasses.get(name);
  return findFunction(name, isMessage) as MessageClass | undefined;
}

function listByName(): Map<string, WeakRef<object>[]> {
  const list = new Map<string, WeakRef<object>[]>();
  for (const candidate of allFunctions()) {
    const name = functionName(candidate);
    // Methods and arrow functions have no prototype, and are most of the heap's functions.
    if (!name || !Object.hasOwn(candidate, "prototype")) continue;
    const namesakes = list.get(name) ?? [];
    namesakes.push(new WeakRef(candidate));
    list.set(name, namesakes);
  }
  return list;
}
