import { beforeAll, expect, test } from "vitest";
import { loadParser, parse } from "../../../../src/analysis/languages/python/lowering/tree";

beforeAll(loadParser);

test.each([
  "def f():\n    x = (1 +\n2)\n    return x",
  "def f():\r\n    x = (a.  # it's ( open\r\n  b, '\\\n)', '😀#')\r\n    return x",
  "class Box[T = int, *Ts = *tuple[int, str], **P = [int]]: pass",
  "def first[T: (int, str) = int](items: list[T] = []): pass",
  "type Pair[T = str] = tuple[T, T]",
  'x = t"a {b!r:>{width}}" + Rt"\\d{c}"',
  "try: pass\nexcept KeyError, ValueError, OSError: pass",
  "try: pass\nexcept* KeyError, ValueError: pass",
  'x = f"{row["name"]} {f"{1}"}"',
  'x = f"{\n  a # why\n}"',
  "with (open(a) as b, open(c) as d,): pass",
  "def f(*args: *Ts) -> tuple[*Ts]: return a[*b]",
  "match a:\n    case {'k': [1, *rest]} | Point(x=0) if rest: pass",
  "@handlers[0].on\ndef f(a, /, *, b): pass",
  "x = [*a.b(), *(c or [])]; y = *a, *b.c",
  "print(a, end=''); type(a).b = 1; match = case = type = 1",
])("%j is valid", (text) => {
  expect(parse(`${text}\n`).errors).toEqual([]);
});

test.each(["x = (1 +\ny = 2", "class Box[T = int: pass", "def f():\n    x = (1 +\n)"])("%j is an error", (text) => {
  expect(parse(`${text}\n`).errors).not.toEqual([]);
});
