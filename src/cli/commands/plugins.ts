import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { untilAborted } from "../../base/abort.ts";
import { AgentError } from "../../base/errors.ts";
import { visible } from "../../base/text.ts";
import { describeLoadError } from "../../config/import-module.ts";
import type { CommandLine } from "../command-line.ts";
import { provideOwnModules } from "../settings.ts";
import type { Shell } from "../shell.ts";

/** `agent plugins test [FILE...]`. A test is a file that runs to its end without throwing. */
export default async function plugins(line: CommandLine, { stdout, log, signal }: Shell): Promise<number> {
  const [action, ...named] = line.words;
  if (action !== "test")
    throw new AgentError(
      "usage",
      "Use agent plugins test [FILE...]. A prompt that starts with that word goes after -p.",
    );
  const files = named.length > 0 ? named : readdirSync(".").filter((name) => /\.test\.[jt]s$/.test(name));
  if (files.length === 0) throw new AgentError("usage", "This folder has no file that ends in .test.ts. Name one.");
  provideOwnModules();
  let failed = 0;
  for (const file of files.sort()) {
    try {
      await untilAborted(import(resolve(file)), signal);
      stdout.write(visible(`${file} passed\n`));
    } catch (error) {
      signal.throwIfAborted();
      failed++;
      log.line("error", "error", describeLoadError(file, error));
    }
  }
  return Math.sign(failed);
}
