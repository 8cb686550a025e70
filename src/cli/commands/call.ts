import { begin } from "../../agent/answer.ts";
import type { HostRuntime } from "../../agent/host.ts";
import { NO_MODEL } from "../../agent/no-model.ts";
import { untilAborted } from "../../base/abort.ts";
import { AgentError } from "../../base/errors.ts";
import { type JsonObject, readJson, TooDeep } from "../../base/json.ts";
import { suggestion } from "../../base/text.ts";
import { callTool } from "../../core/call/run-calls.ts";
import { Conversation } from "../../core/conversation.ts";
import type { Answer, Run } from "../../core/run.ts";
import { matchesTool } from "../../core/tools.ts";
import { coerceArguments } from "../../schema/coerce.ts";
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

async function makeCall(name: string, args: JsonObject, runtime: HostRuntime, run: Run): Promise<Answer> {
  const { toolbox } = runtime;
  if (!toolbox.find(name)) await untilAborted(toolbox.wakeAll(), run.signal);
  const tool = toolbox.find(name);
  const names = toolbox.offered.map((tool) => tool.name);
  if (!tool && toolbox.known.some((known) => matchesTool(name, known)))
    throw new AgentError(
      "usage",
      `${name} is left out by --read-only, --tools or the config. \`agent tools\` lists the others.`,
    );
  if (!tool)
    throw new AgentError(
      "usage",
      `There is no tool named ${name}.${suggestion(name, names)} \`agent tools\` lists them.`,
    );
  const context = { ...(await begin(runtime, run, new Conversation())), callers: ["agent call"] };
  const { status, text, isMalformed } = await callTool(context, tool.name, coerceArguments(args, tool.inputSchema));
  if (status === "ok") return { text: text.replace(/\n$/, "") };
  throw new AgentError(isMalformed ? "usage" : "tool_failed", text);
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
