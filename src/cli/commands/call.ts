import type { HostParts } from "../../agent/host.ts";
import { NO_MODEL } from "../../agent/no-model.ts";
import { callFromPlugin } from "../../core/calls.ts";
import { AgentError } from "../../core/errors.ts";
import { attachPlugins } from "../../core/hooks.ts";
import { type JsonObject, readJson, TooDeep } from "../../core/json.ts";
import type { Run } from "../../core/run.ts";
import { coerceArguments } from "../../core/schema/coerce.ts";
import { Conversation } from "../../core/task.ts";
import { suggestion } from "../../core/text.ts";
import type { CommandLine } from "../command-line.ts";
import { keyValues } from "../input/gather.ts";
import { completeAndClose, newRun, openHost, startUp } from "../open-host.ts";
import { createReporter } from "../render/reporter.ts";
import type { Shell } from "../shell.ts";

function readArguments(words: string[]): JsonObject {
  if (!words[0]?.trimStart().startsWith("{")) return keyValues(words);
  try {
    return readJson(words.join(" ")) as JsonObject;
  } catch (error) {
    if (error instanceof TooDeep) throw new AgentError("usage", `The JSON cannot be used: ${error.message}`);
    throw new AgentError("usage", "The arguments start like JSON, but are not. Put them in single quotes.");
  }
}

async function makeCall(name: string, args: JsonObject, parts: HostParts, run: Run): Promise<void> {
  const { toolbox } = parts;
  const tool = toolbox.find(name);
  const names = toolbox.offered.map((tool) => tool.name);
  if (!tool)
    throw new AgentError(
      "usage",
      `There is no tool named ${name}.${suggestion(name, names)} \`agent tools\` lists them.`,
    );
  const task = { ...parts, run, conversation: new Conversation(), depth: 0 };
  await attachPlugins(task);
  run.emit({ type: "start", v: 1, model: "", tools: names });
  const { status, text, isMalformed } = await callFromPlugin(task, tool.name, coerceArguments(args, tool.inputSchema));
  if (status === "ok") run.answer = text.replace(/\n$/, "");
  else throw new AgentError(isMalformed ? "usage" : "tool_failed", text);
}

/** `agent call TOOL [JSON | key=value...]`: one call through the plugins, with no model. */
export default async function call(line: CommandLine, shell: Shell): Promise<number> {
  const [name, ...words] = line.words;
  if (!name)
    throw new AgentError("usage", "agent call needs a tool: agent call TOOL key=value. `agent tools` lists them.");
  const args = readArguments(words);
  const host = await openHost(line, shell, { model: NO_MODEL });
  const run = newRun(shell, host, { publish: createReporter(shell, host.config.json, host.mask) });
  shell.log.waitFor("the servers");
  return completeAndClose(shell, host, run, async () =>
    makeCall(name, args, await startUp(line, shell, host, run), run),
  );
}
