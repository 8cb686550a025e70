import { expect, test } from "bun:test";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import configSchema from "../../schemas/config.json";
import eventSchema from "../../schemas/event.json";
import { generatedFiles } from "../../scripts/generate.ts";
import { call, calls } from "../support/ollama.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";

const passes = (schema, value) => new Validator(schema, "2020-12").validate(value).valid;

test("the declarations and schemas are what `npm run generate` writes", async () => {
  for (const [path, text] of Object.entries(generatedFiles()))
    expect(await Bun.file(join(ROOT, path)).text()).toBe(text);
});

test("a config and the events of its run pass the shipped schemas", async () => {
  const box = sandbox([{ thinking: "hm", ...calls(call("add", { a: "2", b: 3 })) }, "5"]);
  const config = { $schema: "config.json", mcpServers: { math: box.server() }, plugins: ["p.ts"], maxSteps: 3 };
  box.write("p.ts", 'export default { name: "p" };');
  const { events, code } = await box.json(["-c", box.write("c.json", JSON.stringify(config)), "add"]);
  expect([code, new Set(events.map(({ type }) => type)).size]).toEqual([0, 7]);
  expect(events.filter((event) => !passes(eventSchema, { ...event, addedLater: 1 }))).toEqual([]);
  expect(passes(eventSchema, { type: "result" })).toBe(false);
  expect([config, { modle: "x" }].map((value) => passes(configSchema, value))).toEqual([true, false]);
});
