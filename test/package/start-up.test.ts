import { expect, test } from "bun:test";

const { metafile } = await Bun.build({ entrypoints: ["src/cli/main.ts"], target: "bun", metafile: true });

/** All that loads with these files, before any of their functions runs. */
function loadedWith(...entries) {
  const paths = new Set(entries);
  for (const path of paths)
    for (const { kind, path: imported } of metafile.inputs[path]?.imports ?? [])
      if (kind === "import-statement") paths.add(imported);
  return [...paths];
}

const SLOW = /^node_modules\/(zod|@modelcontextprotocol)\/|^(node:)?util$|^src\/agent\/batch\/run-batch/;

test.each([
  ["a plain run", ["src/cli/dispatch.ts"]],
  ["an installed plugin", ["src/config/packages/layers.ts", "src/index.ts"]],
])("%s loads none of the slow modules", (_name, entries) => {
  const loaded = loadedWith(...entries);
  expect(loaded).toContain("src/base/errors.ts");
  expect(loaded.filter((path) => SLOW.test(path))).toEqual([]);
});
