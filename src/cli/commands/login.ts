import { AgentError } from "../../base/errors.ts";
import { suggestion, visible } from "../../base/text.ts";
import type { Config } from "../../config/schema.ts";
import type { Address } from "../../mcp/http-link.ts";
import { logIn } from "../../mcp/oauth/login.ts";
import { forgetCredentials } from "../../mcp/oauth/store.ts";
import type { CommandLine } from "../command-line.ts";
import { readConfig } from "../settings.ts";
import type { Shell } from "../shell.ts";

function remoteServer({ command, words: [name = ""] }: CommandLine, { mcpServers = {} }: Config): [string, Address] {
  const server = mcpServers[name];
  if (server && "url" in server) return [name, server];
  if (server && "unusable" in server)
    throw new AgentError("config", `The server "${name}" cannot be used: ${server.unusable}`);
  if (/^https?:\/\//.test(name) && URL.canParse(name)) return [name, { url: name }];
  const remote = Object.keys(mcpServers).filter((name) => "url" in (mcpServers[name] ?? {}));
  const known = `Remote servers: ${remote.join(", ") || "none"}.`;
  throw new AgentError(
    "usage",
    `agent ${command} needs a remote server's name or URL.${suggestion(name, remote)} ${known}`,
  );
}

const OPENERS: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] };

function openInBrowser(url: URL): void {
  const [opener = "xdg-open", ...args] = OPENERS[process.platform] ?? [];
  if (Bun.which(opener) && process.stderr.isTTY)
    Bun.spawn([opener, ...args, url.href], { stdio: ["ignore", "ignore", "ignore"], detached: true }).unref();
}

/** `agent login SERVER` and `agent logout SERVER`. */
export default async function login(line: CommandLine, shell: Shell): Promise<number> {
  const [name, address] = remoteServer(line, (await readConfig(line, shell)).config);
  const say = (text: string): void => shell.stdout.write(`${visible(text)}\n`);
  if (line.command === "logout") {
    say(forgetCredentials(address.url) ? `Logged out of ${name}.` : `There is no login for ${name}.`);
    return 0;
  }
  const wasNeeded = await logIn(name, address, shell.signal, (url) => {
    shell.log.line("warn", "login", `To log in, open this in a browser on this machine:\n${url}`);
    shell.log.waitFor("the login");
    openInBrowser(url);
  });
  shell.log.waitFor();
  say(wasNeeded ? `Logged in to ${name}.` : `${name} answers without a login.`);
  return 0;
}
