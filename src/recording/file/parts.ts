// The parts that the schemas of events share.
import * as z from "zod";
import type { Ref } from "../../runtime/protocol";

// The smallest parts are most of a file, and plain functions check them several times faster than zod's unions.
export const isIndex = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const isText = (value: unknown): boolean => typeof value === "string";
export const isRef = (value: unknown): boolean =>
  Array.isArray(value)
    ? value.length === 1 && isIndex(value[0])
    : value === null || (value !== undefined && typeof value !== "object");
export const isPair =
  (isKey: typeof isRef) =>
  (pair: unknown): boolean =>
    Array.isArray(pair) && pair.length === 2 && isKey(pair[0]) && isRef(pair[1]);
export const listOf = <Item>(isItem: typeof isRef): z.ZodCustom<Item[], Item[]> =>
  z.custom<Item[]>((list) => Array.isArray(list) && list.every(isItem));

export const index = z.custom<number>(isIndex);
export const text = z.string();
export const texts = listOf<string>(isText);
export const flag = z.boolean().optional();

export const ref = z.custom<Ref>(isRef);
export const refs = listOf<Ref>(isRef);
export const entries = listOf<[string, Ref]>(isPair(isText));
export const source = z.object({ file: text, cell: index.optional(), line: index, column: index }).optional();
const errorFields = z.record(text, z.union([text, z.number(), z.boolean()])).optional();
export const failure = z
  .object({ name: text, message: text, stack: text.optional(), source, type: text.optional(), fields: errorFields })
  .optional();
