import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { suggestion } from "../../base/text.ts";
import { kindOfPath, readText } from "../../system/files.ts";
import { configFolder, resolvePath } from "../../system/folders.ts";
import { projectFolders } from "../find.ts";
import { splitScript } from "./front-matter.ts";
import { isOurs } from "./script.ts";
import { SHIPPED } from "./shipped.ts";

export interface ScriptFile {
  name: string;
  path: string;
  text: string;
  /** Only a project's needs trust: the others are the user's own, or were named by their path. */
  origin: "project" | "user" | "built in" | "named";
  isMcphosts?: boolean;
}

/** It becomes a word in a shell's completions, and the name of a tool. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u;
const OPENS_AS_SCRIPT = /^(#!.*)?\s*---[ \t]*[\r\n]/;

async function scriptsIn(folder: string, origin: ScriptFile["origin"]): Promise<ScriptFile[]> {
  const files = kindOfPath(folder) === "folder" ? readdirSync(folder).sort() : [];
  const found: ScriptFile[] = [];
  for (const file of files) {
    const [name, path] = [basename(file, ".md"), join(folder, file)];
    if (name === file || !NAME.test(name) || kindOfPath(path) !== "file") continue;
    const text = await readText(path, "config");
    // A project's folder of that name also holds other things, such as a README.
    if (origin === "user" || OPENS_AS_SCRIPT.test(text)) found.push({ name, path, text, origin });
  }
  return found;
}

export async function projectScripts(start: string): Promise<ScriptFile[]> {
  const folders = projectFolders(start).map((folder) => join(folder, "scripts"));
  const others = folders.filter((folder) => folder !== join(configFolder(), "scripts"));
  return (await Promise.all(others.map((folder) => scriptsIn(folder, "project")))).flat();
}

/** The project's, the user's and ours. Of those with one name, the first wins. */
export async function listScripts(): Promise<ScriptFile[]> {
  const all = [
    ...(await projectScripts(process.cwd())),
    ...(await scriptsIn(join(configFolder(), "scripts"), "user")),
    ...Object.entries(SHIPPED).map(
      ([name, text]): ScriptFile => ({ name, path: `${name}.md`, text, origin: "built in" }),
    ),
  ];
  return all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at);
}

export async function findScript(typed: string): Promise<ScriptFile> {
  const path = resolvePath(process.cwd(), typed);
  const all = NAME.test(typed) ? await listScripts() : [];
  const found = all.find(({ name }) => name === typed);
  if (NAME.test(typed) && kindOfPath(path) !== "file") {
    if (found) return found;
    const nearest = suggestion(
      typed,
      all.map(({ name }) => name),
    );
    const advice = "`agent script` lists them. A script's parameters follow its name.";
    throw new AgentError("usage", `There is no script and no file named ${typed}.${nearest} ${advice}`);
  }
  const text = await readText(path, "config");
  if (found && !/^(#!|---)/.test(text)) return found;
  const parts = await splitScript(text, path);
  const isMcphosts = !isOurs(parts, path);
  // A stranger's file must not start programs under the name of a script that the user meant.
  const isHarmless = isMcphosts && !parts.settings?.mcpServers && !parts.settings?.["provider-url"];
  return { name: typed, path, text, isMcphosts, origin: found && !isHarmless ? "project" : "named" };
}
