import { join } from "node:path";
import { AgentError, messageOf } from "../../base/errors.ts";
import { shorten, visible } from "../../base/text.ts";
import { findProjectConfig } from "../../config/find.ts";
import { examineTrust } from "../../config/trust.ts";
import { backendFor } from "../../models/index.ts";
import { bareModelName, DEFAULT_MODEL } from "../../models/names.ts";
import type { CommandLine } from "../command-line.ts";
import { configText, DECLARATIONS_FILE } from "../init/config-text.ts";
import { type FoundServer, findServers } from "../init/found-servers.ts";
import { write, writeTypes } from "../init/write-types.ts";
import { stdinIsTerminal } from "../input/stdin.ts";
import { wrap } from "../render/wrap.ts";
import type { Shell } from "../shell.ts";

async function modelToPin(line: CommandLine, { signal, log }: Shell): Promise<string> {
  const named = line.text("model") ?? process.env.AGENT_MODEL;
  if (named) return bareModelName(named);
  try {
    const backend = await backendFor({ host: line.text("host") }, { signal, notice() {} });
    return (await backend.open()).name;
  } catch (error) {
    signal.throwIfAborted();
    log.line("warn", "note", `The config names ${DEFAULT_MODEL}. ${messageOf(error)}`);
    return DEFAULT_MODEL;
  }
}

/** Nothing is chosen without a person, since the config is then trusted to start it. */
async function choose(found: FoundServer[], line: CommandLine): Promise<FoundServer[]> {
  if (found.length === 0 || line.has("no-ask") || !stdinIsTerminal() || !process.stderr.isTTY) return [];
  const { multiselect } = await import("@clack/prompts");
  const options = found.map((server) => {
    const runs = "url" in server.entry ? new URL(server.entry.url).origin : server.entry.command;
    return { value: server, label: visible(`${server.name} (${shorten(runs, 40)})`), hint: visible(server.source) };
  });
  const chosen = await multiselect({
    message: "Other programs have these servers. Which should agent use?",
    options,
    required: false,
    output: process.stderr,
  });
  if (!Array.isArray(chosen)) throw new AgentError("interrupted", "Nothing was written.");
  return chosen;
}

/** `agent init`: writes and trusts a config. Where there is one, it renews only the declarations. */
export default async function init(line: CommandLine, shell: Shell): Promise<number> {
  const { stdout, log } = shell;
  const path = join(process.cwd(), "agent.config.ts");
  const existing = findProjectConfig(process.cwd());
  if (existing?.startsWith(join(process.cwd(), "agent.config."))) {
    writeTypes();
    stdout.write(visible(`${existing} is already there, and is left as it is. Renewed ${DECLARATIONS_FILE}.\n`));
    return 0;
  }
  const model = await modelToPin(line, shell);
  const found = await findServers((message) => log.line("warn", "note", message));
  const chosen = await choose(found, line);
  const { text, needed } = configText(model, found, chosen);
  writeTypes();
  write(path, text);
  (await examineTrust(path)).grant();
  const unset = needed.filter((name) => !process.env[name]);
  const lines = [
    `Wrote and trusted agent.config.ts, for ${model}. ${DECLARATIONS_FILE} gives an editor its types.`,
    found.length > chosen.length && `Servers that were not chosen are in it as comments.`,
    unset.length > 0 && `No secret was copied. Set these first: ${unset.join(", ")}`,
    "Next: agent doctor",
  ];
  stdout.write(wrap(visible(`${lines.filter(Boolean).join("\n")}\n`), stdout));
  return 0;
}
