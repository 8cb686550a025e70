// Each file is a run of a real model in Ollama 0.24: Granite 3.3 2B, SmolLM2-1.7B or SmolLM3-3B.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { parseLines, sandbox } from "../support/sandbox.ts";

test.each([
  ["empty-reply", { exitCode: 0, text: "17% of 2350 is 399.5.", notices: ["model_retry"], calls: { ok: 1 } }],
  ["no-tool-support", { exitCode: 0, text: expect.stringContaining("7006652"), notices: [], calls: { ok: 1 } }],
  ["repeated-call", { exitCode: 5, text: "The gate code number is 5120.", notices: ["call_repeated", "model_retry"] }],
  ["quoted-call", { exitCode: 0, text: expect.stringContaining('{"name": "calculate"'), calls: { ok: 1 } }],
])("the repairs take what a real model said in %s to its answer", async (name, expected) => {
  const { stdout } = await sandbox().run(["replay", join(import.meta.dir, `recordings/${name}.jsonl`), "--json"]);
  const result = parseLines(stdout).at(-1);
  expect({ ...result, notices: result.notices.filter((code) => code !== "replay_differs") }).toMatchObject(expected);
});
