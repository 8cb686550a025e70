import type { HostRuntime } from "../../agent/host.ts";
import { NO_MODEL } from "../../agent/no-model.ts";
import { untilAborted } from "../../base/abort.ts";
import { jsonLine, visible } from "../../base/text.ts";
import type { CommandLine } from "../command-line.ts";
import { getPrompt, readResource } from "../input/from-servers.ts";
import { keyValues } from "../input/gather.ts";
import { completeAndClose, newRun, openHost, startUp } from "../open-host.ts";
import { listPrompts, listResources, listTools, print } from "../render/listings.ts";
import { createBatchReporter } from "../render/reporter.ts";
import type { Shell } from "../shell.ts";

async function show(line: CommandLine, shell: Shell, runtime: HostRuntime): Promise<void> {
  const { command, words } = line;
  const [name, ...rest] = words;
  if (name === undefined || command === "tools") {
    const { items, text } = await (command === "tools"
      ? listTools
      : command === "prompts"
        ? listPrompts
        : listResources)(runtime);
    return print(shell, line, items, text, `There are no ${command}. Add a server with --mcp, or run \`agent init\`.`);
  }
  const found = await (command === "prompts"
    ? getPrompt(runtime.sources, name, keyValues(rest))
    : readResource(runtime.sources, name));
  const { stdout, log } = shell;
  log.waitFor();
  const text = stdout.isTerminal ? visible(found.text) : found.text;
  stdout.write(line.has("json") ? jsonLine(found) : text.replace(/\n?$/, "\n"));
}

/** `agent tools`, `agent resources [URI]` and `agent prompts [NAME key=value...]`, with no model. */
export default async function inspect(line: CommandLine, shell: Shell): Promise<number> {
  const host = await openHost(line, shell, { model: NO_MODEL, startsEveryServer: true });
  const run = newRun(shell, host, { publish: createBatchReporter(shell, line.has("json"), host.mask) });
  shell.log.waitFor("the servers");
  return completeAndClose(shell, host, run, async () =>
    untilAborted(show(line, shell, await startUp(line, shell, host, run)), run.signal),
  );
}
