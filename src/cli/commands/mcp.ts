import { listApprovals } from "../../agent/approvals.ts";
import { hideSecretArguments, secretsOf } from "../../agent/servers.ts";
import { AgentError } from "../../base/errors.ts";
import { objectIn } from "../../base/json.ts";
import { createMask } from "../../base/secrets.ts";
import { counted, visible } from "../../base/text.ts";
import { isCode } from "../../config/data-file.ts";
import { matchesTool } from "../../core/tools.ts";
import type { CommandLine } from "../command-line.ts";
import { readTarget, targetOf, writeTarget } from "../mcp/target.ts";
import { print } from "../render/listings.ts";
import { readConfig } from "../settings.ts";
import type { Shell } from "../shell.ts";

const USAGE =
  "Use agent mcp add, list, remove NAME, approvals or revoke GLOB. See agent mcp --help; a prompt that starts with that word goes after -p.";

async function listServers(line: CommandLine, shell: Shell): Promise<void> {
  const { config, layers } = await readConfig(line, shell);
  const mask = createMask(secretsOf(config));
  const items = Object.entries(config.mcpServers ?? {}).map(([name, entry]) => {
    const { command, args, url, unusable } = objectIn(hideSecretArguments(entry));
    return mask({
      name,
      command,
      args,
      url,
      unusable,
      source: layers.find(({ config }) => config.mcpServers?.[name])?.source,
    });
  });
  const rows = items.map(
    ({ name, command, args, url, unusable, source }) =>
      `${name}  ${unusable ?? url ?? [command, args ?? []].flat().join(" ")}  (${source})`,
  );
  print(shell, line, items, rows.join("\n"), "There are no servers. Add one with agent mcp add.");
}

async function removeServer(name: string, line: CommandLine, { stdout }: Shell): Promise<void> {
  const path = targetOf(line);
  if (isCode(path))
    throw new AgentError("usage", `${path} is code, so it is left as it is. Remove ${name} from it by hand.`);
  const config = await readTarget(path);
  if (!config.has(name))
    throw new AgentError(
      "usage",
      `${path} has no server named ${name}. agent mcp list shows where each is, and --project chooses the project's config.`,
    );
  await writeTarget(await config.withServer(name), line.has("project"));
  for (const { server, revoke } of listApprovals()) if (server === name) revoke();
  stdout.write(visible(`Removed ${name} from ${path}.\n`));
}

function showApprovals(line: CommandLine, shell: Shell): void {
  const all = listApprovals();
  const rows = all.map(({ server, tool, place, time }) => `${server}/${tool}  ${time.slice(0, 10)}  ${place}`);
  print(
    shell,
    line,
    all,
    rows.join("\n"),
    'There are no lasting approvals. The answer "forever" to a question gives one.',
  );
}

function revoke(globs: string[], { stdout }: Shell): void {
  const matching = listApprovals().filter((approval) => globs.some((glob) => matchesTool(glob, approval)));
  if (matching.length === 0)
    throw new AgentError("usage", `No lasting approval matches ${globs.join(" or ")}. agent mcp approvals lists them.`);
  for (const approval of matching) approval.revoke();
  stdout.write(`Took back ${counted(matching.length, "approval")}.\n`);
}

/** `agent mcp add | list | remove | approvals | revoke` */
export default async function mcp(line: CommandLine, shell: Shell): Promise<number> {
  const [action = "list", name, ...others] = line.words;
  if (action === "add") await (await import("../mcp/add.ts")).addServers(line, shell);
  else if (action === "list" && !name) await listServers(line, shell);
  else if ((action === "remove" || action === "rm") && name && others.length === 0)
    await removeServer(name, line, shell);
  else if (action === "approvals" && !name) showApprovals(line, shell);
  else if (action === "revoke" && name) revoke([name, ...others], shell);
  else throw new AgentError("usage", USAGE);
  return 0;
}
