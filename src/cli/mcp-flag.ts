import { basename } from "node:path";
import { parse } from "shell-quote";
import { AgentError } from "../base/errors.ts";
import type { ServerConfig } from "../config/schema.ts";
import { IS_WINDOWS } from "../system/platform.ts";

const LAUNCHERS = /^(-.*|npx|uvx|uv|bunx|bun|node|deno|python3?|pipx|pnpm|dlx|docker|run|sh|bash|env)$/;

const SAYS_NOTHING = /^(index|main|__main__|server|cli|app)$/;

/** Splits words as a shell would, but no shell ever runs them. */
function splitWords(command: string): string[] {
  // On Windows a backslash divides a path, and PowerShell escapes with a backtick.
  return parse(command, (name) => `$${name}`, { escape: IS_WINDOWS ? "`" : "\\" }).map((word) => {
    if (typeof word === "string") return word;
    if ("pattern" in word) return word.pattern;
    const symbol = "op" in word ? word.op : "#";
    throw new AgentError(
      "usage",
      `--mcp runs no shell, so ${symbol} means nothing there. Quote it, or use sh -c '...'.`,
    );
  });
}

/** `npx -y @modelcontextprotocol/server-filesystem .` is "filesystem". */
function nameFor(words: string[]): string {
  const program = words.find((word) => !LAUNCHERS.test(basename(word).replace(/\.(exe|cmd)$/, ""))) ?? words[0] ?? "";
  const name = basename(program)
    .replace(/@.*|\.[cm]?[jt]s$|\.(py|sh|exe|cmd)$/, "")
    .replace(/^(mcp-)?(server-)?/, "");
  return name.replace(/[^\w-]+/g, "-") || "server";
}

function parseEntry(entry: string): { name: string; isNamed: boolean; server: ServerConfig } {
  const [, name, target = ""] = /^(?:([\w.-]+)=)?(.*)$/s.exec(entry.trim()) ?? [];
  const isNamed = name !== undefined;
  if (/^https?:\/\//i.test(target)) {
    return { name: name ?? URL.parse(target)?.hostname ?? "server", isNamed, server: { url: target } };
  }
  const [command, ...args] = splitWords(target);
  if (!command) throw new AgentError("usage", "--mcp needs a command or a URL.");
  return { name: name ?? nameFor([command, ...args]), isNamed, server: { command, args } };
}

/** Reads each `--mcp [NAME=]COMMAND-OR-URL`. `unnamed` are those whose command says nothing of them. */
export function parseMcpFlags(entries: string[]): { servers: Record<string, ServerConfig>; unnamed: string[] } {
  const servers = new Map<string, ServerConfig>();
  const unnamed: string[] = [];
  for (const { name, isNamed, server } of entries.map(parseEntry)) {
    if (isNamed && servers.has(name)) throw new AgentError("usage", `Two --mcp servers are named ${name}.`);
    let free = name;
    for (let copy = 2; servers.has(free); copy++) free = `${name}-${copy}`;
    if (!isNamed && SAYS_NOTHING.test(name)) unnamed.push(free);
    servers.set(free, server);
  }
  return { servers: Object.fromEntries(servers), unnamed };
}
