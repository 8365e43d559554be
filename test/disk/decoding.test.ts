import { expect, test } from "vitest";
import { decode } from "../../src/disk/decoding";

const bytes = (text: string) => Buffer.from(text, "latin1");

test.each([
  ["# coding: gbk\n\xbc\xec\xcb\xf7", "检索"],
  ["#!/usr/bin/env python\r\n# -*- coding: cp936 -*-\r\n\xbc\xec\xcb\xf7", "检索"],
  ["# vim: set fileencoding=latin-1 :\ncaf\xe9", "café"],
  ["# coding=Shift_JIS\n\x93\xfa", "日"],
  ["# coding: utf_8\ncaf\xc3\xa9", "café"],
  ["x = 1\n# coding: gbk\ncaf\xc3\xa9", "café"],
  ["\xef\xbb\xbfcaf\xc3\xa9", "café"],
])("the last line of the Python file %j is %s", (content, line) => {
  expect(decode("a.py", bytes(content)).split("\n").at(-1)).toBe(line);
});

test.each([
  ["a.ts", "\xff\xfea\x00", "It is not UTF-8 text."],
  ["a.ts", "# coding: latin-1\ncaf\xe9", "It is not UTF-8 text."],
  ["a.py", "caf\xe9", "It is not UTF-8 text."],
  ["a.py", "# coding: klingon\n", "It cannot be read as klingon"],
])("%s with %j is refused", (file, content, message) => {
  expect(() => decode(file, bytes(content))).toThrow(message);
});
