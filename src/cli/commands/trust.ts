import { AgentError } from "../../base/errors.ts";
import { visible } from "../../base/text.ts";
import { findProjectConfig } from "../../config/find.ts";
import { examineTrust } from "../../config/trust.ts";
import { kindOfPath } from "../../system/files.ts";
import { resolvePath } from "../../system/folders.ts";
import type { CommandLine } from "../command-line.ts";
import type { Shell } from "../shell.ts";

/** `agent trust [FOLDER-OR-FILE]`: trusts a project's config as it stands. */
export default async function trust(line: CommandLine, { stdout }: Shell): Promise<number> {
  const target = resolvePath(process.cwd(), line.words[0] ?? line.text("config") ?? ".");
  const kind = kindOfPath(target);
  const path = kind === "file" ? target : kind && findProjectConfig(target);
  if (!path) throw new AgentError("usage", `There is no agent.config.{ts,js,json,yaml} to trust at ${target}.`);
  const { files, grant } = await examineTrust(path);
  grant();
  stdout.write(visible(`Trusted, until one of these changes:\n${files.map((file) => `  ${file}\n`).join("")}`));
  return 0;
}
