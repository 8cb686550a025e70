import { AgentError } from "../../base/errors.ts";
import { visible } from "../../base/text.ts";
import { findProjectConfig } from "../../config/find.ts";
import { projectScripts } from "../../config/scripts/find.ts";
import { examineTrust } from "../../config/trust.ts";
import { kindOfPath } from "../../system/files.ts";
import { resolvePath } from "../../system/folders.ts";
import type { CommandLine } from "../command-line.ts";
import type { Shell } from "../shell.ts";

async function trustableIn(folder: string): Promise<string[]> {
  return [findProjectConfig(folder) ?? [], (await projectScripts(folder)).map(({ path }) => path)].flat();
}

/** `agent trust [FOLDER-OR-FILE]`: trusts a project's config and scripts as they stand. */
export default async function trust(line: CommandLine, { stdout }: Shell): Promise<number> {
  const target = resolvePath(process.cwd(), line.words[0] ?? line.text("config") ?? ".");
  const kind = kindOfPath(target);
  const paths = kind === "folder" ? await trustableIn(target) : kind ? [target] : [];
  if (paths.length === 0)
    throw new AgentError("usage", `There is no agent.config.{ts,js,json,yaml} and no script to trust at ${target}.`);
  const examined = await Promise.all(paths.map(examineTrust));
  for (const { grant } of examined) grant();
  const files = [...new Set(examined.flatMap(({ files }) => files))];
  stdout.write(visible(`Trusted, until one of these changes:\n${files.map((file) => `  ${file}\n`).join("")}`));
  return 0;
}
