// The servers that `agent mcp add` is given, as entries of a config.
import { basename, isAbsolute, relative, resolve } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject, objectIn, scalarsIn } from "../../base/json.ts";
import { parseJsonWithComments } from "../../config/data-file.ts";
import { readServers } from "../../config/dialects/servers.ts";
import { UnusableServer } from "../../config/schema.ts";
import { kindOfPath } from "../../system/files.ts";
import type { CommandLine } from "../command-line.ts";
import { stdinIsTerminal } from "../input/stdin.ts";
import type { Shell } from "../shell.ts";

const USAGE =
  "Use agent mcp add NAME -- COMMAND..., agent mcp add NAME URL, or give it the JSON of the server's README.";
const RELATIVE_PATH = /^\.\.?([\\/]|$)|^[^\s@:~$-][^\s@:]*\.[a-z]\w*$/i;

const isJson = (word = ""): boolean => /^\s*([{"]|\/[/*])/.test(word);

function pairsOf(line: CommandLine, flag: "env" | "header", form: RegExp): JsonObject | undefined {
  const pairs = line.list(flag).map((given) => {
    const [, name, value] = form.exec(given) ?? [];
    if (!name) throw new AgentError("usage", `--${flag} takes ${flag === "env" ? "NAME=VALUE" : "'NAME: VALUE'"}.`);
    return [name, value];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** A README shows a whole config of some program, a table of servers, one line of such a table, or one entry. */
async function fromJson(text: string, name: string | undefined, { log }: Shell): Promise<JsonObject> {
  const data = objectIn(await parseJsonWithComments(/^\s*"/.test(text) ? `{${text}\n}` : text, "The JSON"));
  const isEntry = typeof (data.command ?? data.url) === "string";
  if (isEntry && !name)
    throw new AgentError("usage", "The JSON does not name its server. Use agent mcp add NAME JSON.");
  const table = isEntry
    ? { [String(name)]: data }
    : (data.mcpServers ?? data.servers ?? objectIn(data.mcp).servers ?? data);
  const reading = { path: "The JSON", warn: (message: string): void => log.line("warn", "note", message) };
  // Its variables stay as they are written, so that no secret is copied into the file.
  const servers = readServers(table, { expand: (text) => text, folder: process.cwd() }, reading);
  const names = Object.keys(servers);
  if (names.length === 0) throw new AgentError("usage", `The JSON has no server that is enabled. ${USAGE}`);
  if (!name) return servers;
  if (names.length > 1 && !names.includes(name))
    throw new AgentError(
      "usage",
      `The JSON has several servers. Name one of them, or none for all: ${names.join(", ")}.`,
    );
  return { [name]: servers[name] ?? Object.values(servers)[0] };
}

async function fromWords(line: CommandLine, shell: Shell): Promise<JsonObject> {
  const dashes = line.argv.indexOf("--");
  const [command, ...args] = dashes < 0 ? [] : line.argv.slice(dashes + 1);
  const words = line.words.slice(1, line.words.length - (command === undefined ? 0 : args.length + 1));
  const name = isJson(words[0]) ? undefined : words.shift();
  const [target = command, extra] = words;
  if (name !== undefined && !/^\w[\w.-]*$/.test(name))
    throw new AgentError(
      "usage",
      `A server's name has only letters, digits, _, . and -, and "${name}" is none. ${USAGE}`,
    );
  if (extra !== undefined || (command !== undefined && words.length > 0)) throw new AgentError("usage", USAGE);
  if (name && args.length === 0 && /^https?:\/\//i.test(target ?? "")) return { [name]: { url: target } };
  if (name && command !== undefined) return { [name]: { command, ...(args.length > 0 && { args }) } };
  const text = target ?? (stdinIsTerminal() ? "" : await Bun.stdin.text());
  if (!isJson(text)) throw new AgentError("usage", USAGE);
  return fromJson(text.trim(), name, shell);
}

export async function givenEntries(line: CommandLine, shell: Shell): Promise<[name: string, entry: JsonObject][]> {
  const added = { env: pairsOf(line, "env", /^(\w+)=(.*)$/s), headers: pairsOf(line, "header", /^([^:\s]+): *(.*)$/s) };
  return Object.entries(await fromWords(line, shell)).map(([name, server]) => {
    if (server instanceof UnusableServer)
      throw new AgentError("config", `The server "${name}" cannot be used: ${server.unusable}`);
    const entry = { ...objectIn(server) };
    for (const [key, pairs] of Object.entries(added))
      if (isObject(pairs)) entry[key] = { ...objectIn(entry[key]), ...pairs };
    return [name, entry];
  });
}

/** A config's paths start from its own folder, but those that were typed mean the working one. */
export function anchored(entry: JsonObject, folder: string, isProjects: boolean): JsonObject {
  if (typeof entry.command !== "string" || folder === process.cwd()) return entry;
  const here = (path: string): string =>
    isAbsolute(path) || /^[~$]/.test(path) ? path : isProjects ? `./${relative(folder, resolve(path))}` : resolve(path);
  const words = scalarsIn([entry.args ?? [], entry.env ?? {}]).map((word) => word.replace(/^--?[\w-]+=/, ""));
  const hasPath = words.some((word) => word && !isAbsolute(word) && (RELATIVE_PATH.test(word) || kindOfPath(word)));
  const cwd = entry.cwd ?? (hasPath ? "." : undefined);
  return {
    ...entry,
    command: basename(entry.command) === entry.command ? entry.command : here(entry.command),
    ...(typeof cwd === "string" && { cwd: here(cwd) }),
  };
}
