import { expect } from "bun:test";
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { GUIDE, GUIDE_FILES, GUIDE_REPLIES, runStep, SHOWN_FOLDER, stepsIn } from "../../scripts/guide/steps.ts";
import { realServer, sandbox } from "./sandbox.ts";

const withoutTimes = (text) =>
  text.replace(
    /\(\d+ ms\b|"(ms|model|usage)":("[^"]*"|\{[^}]*\}|\d+)|(?<=Run |undo )[\da-f]{8}( +[\d-]{10} [\d:]{5})?/g,
    "…",
  );

/** Runs the guide's commands with the `agent` of this PATH, against the replies that the real model gave. */
export async function followGuide(path, count = Infinity) {
  const { model, replies } = JSON.parse(readFileSync(GUIDE_REPLIES, "utf8"));
  let waiting = [];
  const next = () =>
    waiting.length > 0
      ? new Response(`${JSON.stringify(waiting.shift()).replaceAll(SHOWN_FOLDER, box.dir)}\n`)
      : { status: 400, error: "The guide has no more replies" };
  const box = sandbox([next], { models: { tiny: model }, task: next });
  cpSync(GUIDE_FILES, box.dir, { recursive: true });
  // The same server, with no registry.
  const { command, args } = realServer("filesystem");
  chmodSync(box.write("../bin/npx", `#!/bin/sh\nexec "${command}" "${args[0]}" "$3"\n`), 0o755);
  const env = { ...box.env, PATH: `${box.top}/bin:${path}` };
  const steps = stepsIn(readFileSync(GUIDE, "utf8"));
  expect(steps.length).toBe(replies.length);
  for (const [index, { command, output }] of steps.slice(0, count).entries()) {
    waiting = replies[index];
    const shown = await runStep(command, box.dir, env);
    expect([withoutTimes(shown), waiting], command).toEqual([withoutTimes(output), []]);
  }
}
