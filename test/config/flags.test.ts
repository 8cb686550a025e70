import { expect, test } from "bun:test";
import { camelCase } from "../../src/base/text.ts";
import { FLAGS } from "../../src/cli/flags.ts";
import { isPlain } from "../../src/cli/settings.ts";
import { findConfigFaults } from "../../src/config/check.ts";
import { isConfigKey } from "../../src/config/guards.ts";

test("a flag that is not held to its key's schema would pass it", () => {
  const entries = Object.entries(FLAGS).flatMap(([name, { type }]) =>
    (type === "boolean" ? [true] : ["", " ", "any text"]).map((value) => [camelCase(name), value]),
  );
  const unchecked = entries.filter((entry) => isConfigKey(entry[0]) && isPlain(entry));
  expect(unchecked).toContainEqual(["model", "any text"]);
  expect(unchecked.flatMap(([key, value]) => findConfigFaults({ [key]: value }))).toEqual([]);
});
