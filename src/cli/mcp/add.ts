import { dirname } from "node:path";
import { Host } from "../../agent/host.ts";
import { NO_MODEL } from "../../agent/no-model.ts";
import { AgentError } from "../../base/errors.ts";
import { type JsonObject, objectIn } from "../../base/json.ts";
import { secretFields } from "../../base/secrets.ts";
import { oneLine, shorten, visible } from "../../base/text.ts";
import { isCode } from "../../config/data-file.ts";
import { own } from "../../config/dialects/index.ts";
import { findMcphostConfig } from "../../config/find.ts";
import { toLayer } from "../../config/load.ts";
import type { Tool } from "../../core/tools.ts";
import { kindOfPath } from "../../system/files.ts";
import type { CommandLine } from "../command-line.ts";
import { stdinIsTerminal } from "../input/stdin.ts";
import { newRun } from "../open-host.ts";
import { listTools, type Printout } from "../render/listings.ts";
import { wrap } from "../render/wrap.ts";
import type { Shell } from "../shell.ts";
import { anchored, givenEntries } from "./entry.ts";
import { readTarget, targetOf, writeTarget } from "./target.ts";

/** Starts the server as a run would, if the entry stood in the file at `path`. */
async function tryServer(
  name: string,
  entry: JsonObject,
  path: string,
  shell: Shell,
): Promise<Printout & { tools: Tool[] }> {
  const cwd = "command" in entry && !kindOfPath(dirname(path)) ? { cwd: process.cwd() } : {};
  const mcpServers = { [name]: { ...cwd, ...entry, optional: false } };
  const { config } = await toLayer(path, dirname(path), (reading) => own.read({ mcpServers }, reading));
  const host = new Host(config, { model: NO_MODEL, startsEveryServer: true });
  shell.log.waitFor(`the server ${name}`);
  try {
    const runtime = await host.ready(newRun(shell, host, { publish() {} }));
    return { ...listTools(runtime, true), tools: runtime.toolbox.offered };
  } catch (error) {
    if (!(error instanceof AgentError) || error.code !== "server_failed") throw error;
    const reason = error.message
      .replace(/\nTo try it alone.*| To run without it.*/, "")
      .replace(`login ${name}`, `login ${entry.url}`);
    throw new AgentError(error.code, host.mask(`${reason}\nNothing was added.`));
  } finally {
    await host.close();
    shell.log.waitFor();
  }
}

/** A name is only a guess at what a tool does, so the person decides. */
async function chooseReads(tools: Tool[]): Promise<string[]> {
  const { multiselect } = await import("@clack/prompts");
  // Any other name might be taken for a glob.
  const named = tools.filter(({ tool }) => /^[\w.-]+$/.test(tool));
  const chosen = await multiselect({
    message: "The server does not say which of its tools only read. Those that you mark will run unasked.",
    options: named.map(({ tool, description }) => ({
      value: tool,
      label: tool,
      hint: visible(shorten(oneLine(description), 60)),
    })),
    initialValues: named.flatMap(({ tool, likelyEffect }) => (likelyEffect === "read" ? tool : [])),
    required: false,
    output: process.stderr,
  });
  if (!Array.isArray(chosen)) throw new AgentError("interrupted", "Nothing was added.");
  return chosen;
}

/** `agent mcp add`: nothing is written unless every server starts. */
export async function addServers(line: CommandLine, shell: Shell): Promise<void> {
  const { stdout, log } = shell;
  const path = targetOf(line);
  const isProjects = line.has("project");
  const entries = new Map(
    (await givenEntries(line, shell)).map(([name, entry]) => [name, anchored(entry, dirname(path), isProjects)]),
  );
  const existing = isCode(path) ? undefined : await readTarget(path);
  for (const [name, entry] of entries) {
    if (existing?.has(name))
      throw new AgentError(
        "usage",
        `${path} has a server named ${name}. Choose another name, or remove that one first.`,
      );
    const { text, tools } = await tryServer(name, entry, path, shell);
    stdout.write(`${wrap(visible(text), stdout)}\n`);
    await stdout.drained();
    const isUnmarked = tools.length > 0 && tools.every(({ annotations }) => annotations.readOnlyHint === undefined);
    if (!isUnmarked) continue;
    const canAsk = !line.has("no-ask") && stdinIsTerminal() && process.stderr.isTTY;
    const readOnly = canAsk ? await chooseReads(tools) : [];
    if (readOnly.length > 0) entry.profile = { ...objectIn(entry.profile), readOnly };
    else log.line("info", "note", `Every call of ${name} will be asked about, until its entry has profile.readOnly.`);
  }
  if (isCode(path)) {
    const lines = [...entries].map(([name, entry]) => `  ${JSON.stringify(name)}: ${JSON.stringify(entry)},`);
    throw new AgentError(
      "usage",
      `${path} is code, so it is left as it is. Add this to its mcpServers:\n${lines.join("\n")}`,
    );
  }
  const fallback = !kindOfPath(path) && !line.has("config") && findMcphostConfig();
  // Read again, since the file may have been saved while the server was starting.
  let config = await readTarget(path);
  for (const [name, entry] of entries) config = await config.withServer(name, entry);
  await writeTarget(config, isProjects);
  if (fallback)
    log.line(
      "warn",
      "note",
      `${fallback} is read only where there is no config. Keep its servers with: agent mcp add < FILE`,
    );
  if (isProjects && [...entries.values()].flatMap(secretFields).some((secret) => !secret.includes("${")))
    log.line("warn", "note", `${path} now holds a secret. Before you share it, write \${NAME} in its place.`);
  stdout.write(visible(`Added ${[...entries.keys()].join(", ")} to ${path}.\n`));
}
