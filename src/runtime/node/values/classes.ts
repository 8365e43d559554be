// Finds the program's own copy of a class or function. The probe may load no library of its own.
import { allFunctions, capturedValues } from "../v8";
import { field, functionName, messageClasses, prototypes, sourceText } from "./reflect";

type MessageClass = new (fields: object) => object;

/** Listing the heap takes a tenth of a second or more, so one list serves every search. */
let listed: { name: string; reference: WeakRef<object> }[] = [];
/** The searches that found nothing in a fresh list either. */
const missing = new Set<string>();
const renamed = new Map<string, object | undefined>();

/** By a method of LangChain's or LangGraph's, what its module defines and imports. That is read on the first search. */
const libraryValues = new Map<object, unknown[] | undefined>();

/** The module of `method` imports classes that recordings often hold. Finding them there saves listing the heap. */
export function searchNear(method: unknown): void {
  if (typeof method === "function" && !libraryValues.has(method)) libraryValues.set(method, undefined);
}

function findNearLibraries(name: string, fits: (candidate: object) => boolean): object | undefined {
  for (const [method, known] of libraryValues) {
    const values = known ?? capturedValues(method);
    libraryValues.set(method, values);
    // In CommonJS, an import is a field of the other module's exports.
    const found = [...values, ...values.map((value) => field(value, name))].find(
      (value) => typeof value === "function" && functionName(value) === name && fits(value),
    );
    if (found) return found;
  }
  return undefined;
}

/** `search` is the cache key for what `fits` looks for. Without `name`, functions of any name are tried. */
function find(search: string, name: string | undefined, fits: (candidate: object) => boolean): object | undefined {
  const inList = () =>
    listed
      .filter((entry) => name === undefined || entry.name === name)
      .map(({ reference }) => reference.deref())
      .find((candidate) => candidate && fits(candidate));
  const known = inList();
  if (known || missing.has(search)) return known;
  // The module may have been loaded since the last list was made.
  listed = allFunctions()
    // Methods and arrow functions have no prototype, and are most of the heap's functions.
    .filter((candidate) => Object.hasOwn(candidate, "prototype"))
    .map((candidate) => ({ name: functionName(candidate), reference: new WeakRef(candidate) }));
  const found = inList();
  if (!found) missing.add(search);
  return found;
}

export function findFunction(name: string, fits: (candidate: object) => boolean): object | undefined {
  return findNearLibraries(name, fits) ?? find(name, name, fits);
}

/** For a library's function or class, which a bundler may have given another name. */
export function findRenamed(name: string, fits: (candidate: object) => boolean): object | undefined {
  if (!renamed.has(name)) renamed.set(name, findFunction(name, fits) ?? find(`renamed ${name}`, undefined, fits));
  return renamed.get(name);
}

const isMessageClass = (candidate: object) =>
  prototypes(candidate).some((base) => sourceText(base).includes("additional_kwargs"));

/** `name` is the class's own, or LangChain's for it. */
export function findMessageClass(name: string): MessageClass | undefined {
  const isNamed = (candidate: object) =>
    functionName(candidate) === name || sourceText(field(candidate, "lc_name")).includes(`"${name}"`);
  const fits = (candidate: object) => isNamed(candidate) && isMessageClass(candidate);
  return messageClasses.get(name) ?? (findRenamed(name, fits) as MessageClass | undefined);
}
