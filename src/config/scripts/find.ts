import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { suggestion } from "../../base/text.ts";
import { kindOfPath, readText } from "../../system/files.ts";
import { configFolder, resolvePath } from "../../system/folders.ts";
import { projectFolders } from "../find.ts";
import type { Package } from "../packages/package.ts";
import { installedPackage, isInstalled, listedPackages } from "../packages/record.ts";
import { splitScript } from "./front-matter.ts";
import { isOurs, SKILL_FILE } from "./script.ts";
import { SHIPPED } from "./shipped.ts";

export interface ScriptFile {
  name: string;
  path: string;
  text: string;
  /** Only a project's needs trust: the others are the user's own, were installed, or were named by their path. */
  origin: "project" | "user" | "package" | "built in" | "named";
  isMcphosts?: boolean;
}

/** It becomes a word in a shell's completions, and the name of a tool. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u;
const OPENS_AS_SCRIPT = /^(#!.*)?\s*---[ \t]*[\r\n]/;

async function scriptAt(path: string, name: string, origin: ScriptFile["origin"]): Promise<ScriptFile[]> {
  if (!NAME.test(name) || kindOfPath(path) !== "file") return [];
  const text = await readText(path, "config");
  // A project's or a package's folder of that name also holds other things, such as a README.
  return origin === "user" || OPENS_AS_SCRIPT.test(text) ? [{ name, path, text, origin }] : [];
}

/** In its folders `scripts` and `skills`: each Markdown file, and each folder with a SKILL.md. */
async function scriptsBelow(root: string, origin: ScriptFile["origin"]): Promise<ScriptFile[]> {
  const folders = ["scripts", "skills"].map((name) => join(root, name)).filter((path) => kindOfPath(path) === "folder");
  const found = folders.flatMap((folder) =>
    readdirSync(folder)
      .sort()
      .map((file) =>
        scriptAt(join(folder, file, file.endsWith(".md") ? "" : SKILL_FILE), basename(file, ".md"), origin),
      ),
  );
  return (await Promise.all(found)).flat();
}

export async function projectScripts(start: string): Promise<ScriptFile[]> {
  const folders = projectFolders(start).filter((folder) => folder !== configFolder());
  return (await Promise.all(folders.map((folder) => scriptsBelow(folder, "project")))).flat();
}

export const packageScripts = async ({ name, folder }: Package): Promise<ScriptFile[]> => [
  ...(await scriptAt(join(folder, SKILL_FILE), basename(name), "package")),
  ...(await scriptsBelow(folder, "package")),
];

/** The project's, the user's, those of packages and ours. Of those with one name, the first wins. */
export async function listScripts(): Promise<ScriptFile[]> {
  const packages = listedPackages().filter(isInstalled).map(installedPackage);
  const all = [
    ...(await projectScripts(process.cwd())),
    ...(await scriptsBelow(configFolder(), "user")),
    ...(await Promise.all(packages.map(packageScripts))).flat(),
    ...Object.entries(SHIPPED).map(
      ([name, text]): ScriptFile => ({ name, path: `${name}.md`, text, origin: "built in" }),
    ),
  ];
  return all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at);
}

export async function findScript(typed: string): Promise<ScriptFile> {
  const given = resolvePath(process.cwd(), typed);
  const path = kindOfPath(join(given, SKILL_FILE)) ? join(given, SKILL_FILE) : given;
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
