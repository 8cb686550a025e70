// Edits in one place, through `--dir --write`: whether the file is then right byte for byte, and what the model wrote.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createAgent } from "pipe-agent";
import { show } from "../support/show.ts";
import { CASES } from "./cases.ts";

const options = {
  model: { type: "string" },
  only: { type: "string", default: "^report" },
  timeout: { type: "string", default: "120" },
} as const;
const { model, only, timeout } = parseArgs({ options }).values;
if (!model) {
  console.error("Usage: npm run bench:edits -- --model NAME [--only REGEX] [--timeout S]");
  process.exit(2);
}

console.log("| Edit | Lines | File | Exit | Tokens written | Seconds |\n|---|---|---|---|---|---|");
const cases = CASES.filter(({ id }) => new RegExp(only).test(id));
let right = 0;
for (const { id, name, text, prompt, wanted } of cases) {
  const folder = mkdtempSync(join(tmpdir(), "edit-"));
  writeFileSync(join(folder, name), text);
  const plugins = id.startsWith("tune") ? [show] : [];
  const agent = createAgent({
    model,
    dir: [folder],
    write: true,
    yes: true,
    think: false,
    temperature: 0,
    timeout: Number(timeout),
    without: ["undo"],
    plugins,
  });
  for await (const event of agent.run({ prompt })) {
    if (event.type !== "result") continue;
    const now = await Promise.try(() => readFileSync(join(folder, name), "utf8")).catch(() => "");
    right += Number(now === wanted);
    const verdict = now === wanted ? "right" : now === text ? "unchanged" : "wrong";
    console.log(
      `| ${id} | ${text.trimEnd().split("\n").length} | ${verdict} | ${event.exitCode} | ${event.usage.output} | ${Math.round(event.ms / 1000)} |`,
    );
  }
  await agent.close();
  rmSync(folder, { recursive: true });
}
console.log(`${right} of ${cases.length} are right.`);
