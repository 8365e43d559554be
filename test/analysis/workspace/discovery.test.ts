import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Discovery } from "../../../src/analysis/workspace/discovery";
import { ancestorsOf } from "../../../src/analysis/model/paths";
import { Settings } from "../../../src/analysis/workspace/settings";
import { disk, hostPath } from "../../../src/disk/storage";
import { makeProject } from "../../support/project";

const TAKEN = [
  "a.ts",
  "b.py",
  "app/c.tsx",
  "app/keep.gen.ts",
  "app/top.ts",
  "nested/x.gen.ts",
  "pkg/build/__init__.py",
  "src/build/graph.mjs",
];
const SKIPPED = [
  "README.md",
  "types.d.ts",
  "lib.min.js",
  "top.ts",
  "mine.ts",
  "app/x.gen.ts",
  "app/a.test.ts",
  "app/dist/a.js",
  "build/a.js",
  ".next/a.js",
  "node_modules/a/index.js",
  "any-name/lib/a.py",
  "ignored/deep/a.ts",
  "legacy/old/a.ts",
];

function project(): string {
  const files = Object.fromEntries([...TAKEN, ...SKIPPED].map((name) => [name, ""]));
  const folder = makeProject(
    {
      ...files,
      ".git/info/exclude": "mine.ts",
      ".gitignore": "\ufeff*.gen.ts\r\n/top.ts\r\nignored/\r\n",
      "app/.gitignore": "!keep.gen.ts",
      "nested/.git": "gitdir: elsewhere",
      "any-name/pyvenv.cfg": "",
      "superstep.json": '\ufeff{\r\n  // Comments are fine.\r\n  "exclude": ["./legacy/", "*.test.ts"],\r\n}',
    },
    null,
  );
  fs.symlinkSync(folder, path.join(folder, "app/loop"), "junction");
  return hostPath(folder);
}

function sources(top: string, root: string, at = root): string[] {
  const discovery = new Discovery(hostPath(path.join(top, root)), disk, new Settings(disk));
  return discovery.sourcesAt(hostPath(path.join(top, at))).map((file) => file.slice(top.length + 1));
}

test("finds sources, and skips packages, environments, build output, links and what is ignored or excluded", () => {
  expect(sources(project(), ".")).toEqual(TAKEN);
});

test("gives the same answer for one file as the walk does", () => {
  const top = project();
  expect([...TAKEN, ...SKIPPED, "app/loop", "app/loop/a.ts"].flatMap((name) => sources(top, ".", name))).toEqual(TAKEN);
});

test("after a rename on a disk that ignores case, only the new spelling is a source", () => {
  const top = hostPath(makeProject({ "graph.ts": "" }, null));
  const caseless = { ...disk, isFile: (file: string) => disk.isFile(file.replace("Graph", "graph")) };
  const discovery = new Discovery(top, caseless, new Settings(disk));
  expect(["Graph.ts", "graph.ts"].flatMap((name) => discovery.sourcesAt(`${top}/${name}`))).toEqual([
    `${top}/graph.ts`,
  ]);
});

test("honours the ignore files above a root, unless they ignore the root itself", () => {
  const top = project();
  expect(sources(top, "app")).toEqual(["app/c.tsx", "app/keep.gen.ts", "app/top.ts"]);
  expect(sources(top, "ignored")).toEqual(["ignored/deep/a.ts"]);
  expect(sources(top, "build")).toEqual(["build/a.js"]);
});

test.each([
  ["/a/b.ts", ["/a", "/"]],
  ["c:/a/b.ts", ["c:/a", "c:/"]],
  ["//server/share/a/b.ts", ["//server/share/a", "//server/share/"]],
])("the folders above %s end at its root", (file, expected) => {
  expect(ancestorsOf(file)).toEqual(expected);
});

test("a folder named build is a source folder if git tracks it, or if it is not at a project's top", () => {
  const files = ["build/a.py", "agents/build/b.py", "web/build/c.js", "web/package.json", "dist/d.js"];
  const top = hostPath(makeProject(Object.fromEntries(files.map((name) => [name, ""])), null));
  expect(sources(top, ".")).toEqual(["agents/build/b.py"]);
  execFileSync("git", ["init", "--quiet"], { cwd: top });
  execFileSync("git", ["add", "--force", "build", "dist"], { cwd: top });
  expect(sources(top, ".")).toEqual(["agents/build/b.py", "build/a.py"]);
});

test.skipIf(process.platform === "win32")("a linked file is a source, unless its target is one already", () => {
  const top = hostPath(makeProject({ "app/own.py": "", "shared/graph.py": "" }, null));
  const links = { "outer.py": "../shared/graph.py", "twin.py": "own.py", "broken.py": "gone.py" };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, path.join(top, "app", name));
  expect(sources(top, "app")).toEqual(["app/own.py", "app/outer.py"]);
  expect(Object.keys(links).flatMap((name) => sources(top, "app", `app/${name}`))).toEqual(["app/outer.py"]);
});
