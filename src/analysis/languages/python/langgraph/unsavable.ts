// The values for which Python's default serializer throws "Type is not msgpack serializable".
import type { Machine } from "../../../interpreter/core/machine";
import type { ClassValue, Leaf } from "../../../interpreter/core/values";
import { lineage } from "../../../interpreter/operations/class-members";
import type { Origin } from "../../../model/origin";
import type { Unsavable } from "../../../model/running";
import { isRecord } from "../builtins/classes";
import { isType } from "../builtins/types";

/** The serializer calls these methods on any object that has one. */
const SAVING_METHODS = ["model_dump", "dict", "get_secret_value", "_asdict", "__getattr__"];

const LIBRARY_VALUES: [maker: RegExp, what: string][] = [
  [/^(threading|asyncio|multiprocessing)\.(R?Lock|Semaphore)$/, "a lock"],
  [/^(queue|asyncio)\.Queue$/, "a queue"],
  [/^(sqlite3|psycopg2?|pymysql|duckdb)\.connect$/, "a database connection"],
  [/^pandas\.(DataFrame|read_(csv|json|parquet))$/, "a DataFrame"],
  [/^(httpx\.(Async)?Client|requests\.Session|aiohttp\.ClientSession)$/, "an HTTP client"],
];

function dottedName(origin: Origin): string {
  if (origin.kind === "member") return `${dottedName(origin.operands[0])}.${origin.key}`;
  return origin.kind === "package" ? origin.specifier : "";
}

/** A decorator that is not followed may have made the class a dataclass. */
function isDecorated(m: Machine, { syntax }: ClassValue): boolean {
  const lines = m.textOf({ ...syntax, start: 0, end: syntax.start }).split("\n");
  const indentation = lines.pop()!.length;
  // The statement above starts on the nearest line that is not indented further and closes no bracket.
  const above = lines.findLast((line) => /^\s*[^\s#)\]}]/.test(line) && line.search(/\S/) <= indentation);
  return above?.trimStart().startsWith("@") ?? false;
}

function isPlainClass(m: Machine, type: ClassValue): boolean {
  return (
    !isRecord(type) &&
    lineage(type).every(
      (each) =>
        each.bases.every((base) => base.kind === "class" || isType(base, "object")) &&
        !each.syntax.members.some(({ name }) => SAVING_METHODS.includes(name.name)) &&
        !isDecorated(m, each),
    )
  );
}

export function unsavable(m: Machine, value: Leaf): Unsavable | undefined {
  if (value.kind === "object" && value.class && !value.mayBeSubclass && isPlainClass(m, value.class))
    return { what: `an instance of the plain class \`${value.class.syntax.name}\`` };
  if (value.kind !== "opaque") return undefined;
  if (value.origin.kind === "package") return { what: "a module" };
  const maker = value.maker && dottedName(value.maker);
  const what = maker && LIBRARY_VALUES.find(([pattern]) => pattern.test(maker))?.[1];
  return what ? { what } : undefined;
}
