// `agent plugins add`, `update` and `remove`.
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { replaceFile } from "../../../plugins/lib/disk/replace-file.ts";
import { AgentError } from "../../base/errors.ts";
import { jsonLine, suggestion, visible } from "../../base/text.ts";
import { findProjectConfig, findProjectRecord, PROJECT_RECORD, userRecord } from "../../config/find.ts";
import { defaultPlugin } from "../../config/packages/layers.ts";
import { readPackage } from "../../config/packages/package.ts";
import {
  installedPackage,
  installFolder,
  isInstalled,
  type ListedPackage,
  listedIn,
  listedPackages,
  PACKAGE_NAME,
  type Pin,
  packagesFolder,
  parseRecord,
  recordText,
} from "../../config/packages/record.ts";
import { BUILT_IN } from "../../config/plugin-uses.ts";
import { packageScripts } from "../../config/scripts/find.ts";
import { kindOfPath } from "../../system/files.ts";
import { resolvePath } from "../../system/folders.ts";
import type { CommandLine } from "../command-line.ts";
import { provideOwnModules } from "../own-modules.ts";
import type { Shell } from "../shell.ts";
import { temporaryFolder } from "./bun.ts";
import { describePackage } from "./describe.ts";
import { download, isLocal } from "./download.ts";

function recordOf(line: CommandLine): string {
  if (!line.has("project")) return userRecord();
  const config = findProjectConfig(process.cwd());
  return findProjectRecord(process.cwd()) ?? join(config ? dirname(config) : process.cwd(), PROJECT_RECORD);
}

/** Sets one entry, or removes it. */
function setPin(record: string, name: string, pin?: Pin): void {
  mkdirSync(dirname(record), { recursive: true });
  // A user's URL may hold a key.
  if (!kindOfPath(record)) writeFileSync(record, recordText({}), { mode: record === userRecord() ? 0o600 : 0o666 });
  replaceFile(record, (old) => {
    const packages = parseRecord(new TextDecoder().decode(old), record);
    if (pin) packages[name] = pin;
    else delete packages[name];
    return recordText(packages);
  });
}

const uninstall = (listed: ListedPackage): void => rmSync(installFolder(listed), { recursive: true, force: true });

function report(
  line: CommandLine,
  { stdout }: Shell,
  { name, version, record }: ListedPackage,
  status: string,
  more = "",
): void {
  stdout.write(
    line.has("json")
      ? jsonLine({ name, version, record, status })
      : visible(`${name} ${version} is ${status}.${more}\n`),
  );
}

async function requireConsent(about: string, line: CommandLine, shell: Shell): Promise<void> {
  if (line.has("yes")) return shell.log.line("info", "note", about);
  const question = { message: `${about}\nInstall it?`, choices: ["yes", "no"] };
  const answer = line.has("no-ask") ? undefined : await shell.ask(question, shell.signal);
  if (answer === "yes") return;
  const unasked = `${about}\nThere is no terminal to ask on. To install it unasked, add --yes.`;
  throw new AgentError("needs_approval", answer ? "Nothing was installed." : unasked);
}

async function install(
  wanted: Parameters<typeof download>[0],
  record: string,
  line: CommandLine,
  shell: Shell,
): Promise<void> {
  mkdirSync(packagesFolder(), { recursive: true, mode: 0o700 });
  using staging = temporaryFolder(packagesFolder());
  shell.log.waitFor(wanted.spec);
  const { name, ...pin } = await download(wanted, dirname(record), staging.path, shell.signal);
  shell.log.waitFor();
  if (!PACKAGE_NAME.test(name) || Object.hasOwn(BUILT_IN, name))
    throw new AgentError("config", `A package cannot have the name "${name}".`);
  const listed = { ...pin, name, record, isProjects: record !== userRecord() };
  const earlier = listedIn(record).find((other) => other.name === name);
  if (earlier && isInstalled(earlier) && installFolder(earlier) === installFolder(listed)) {
    if (!line.has("dry-run")) setPin(record, name, pin);
    return report(line, shell, listed, "up to date");
  }
  const found = { ...readPackage(join(staging.path, "node_modules", name)), name };
  const scripts = await packageScripts(found);
  if (!found.entry && scripts.length === 0)
    throw new AgentError("config", `${wanted.spec} holds no plugin, no script and no SKILL.md.`);
  const about = describePackage(found, pin, scripts);
  if (line.has("dry-run"))
    return void shell.stdout.write(line.has("json") ? jsonLine({ name, about }) : visible(`${about}\n`));
  await requireConsent(about, line, shell);

  uninstall(listed);
  renameSync(staging.path, installFolder(listed));
  try {
    provideOwnModules();
    // One that cannot be loaded would fail every run.
    const isOff = !(await defaultPlugin(listed)) && installedPackage(listed).entry;
    if (!wanted.lock) setPin(record, name, pin);
    const advice = ` It needs options, so it is off until a config has it in its plugins: { use: "${name}", options: { … } }`;
    report(line, shell, listed, "installed", isOff ? advice : "");
  } catch (error) {
    uninstall(listed);
    throw error;
  }
  if (earlier && installFolder(earlier) !== installFolder(listed)) uninstall(earlier);
}

/** As the record keeps it. A project's is shared, so its paths are relative and its URLs hold no password. */
function specFor(typed: string, record: string): string {
  const isProjects = record !== userRecord();
  if (isProjects && URL.parse(typed.replace(/^git\+/, ""))?.password)
    throw new AgentError("usage", `That URL holds a password, which would be written to ${record}. Let git keep it.`);
  const path = resolvePath(process.cwd(), typed);
  const isPackageHere = ["package.json", "SKILL.md"].some((name) => kindOfPath(join(path, name)));
  if (!isLocal(typed) && !isPackageHere) return typed;
  return isProjects ? `./${relative(dirname(record), path).replaceAll("\\", "/")}` : path;
}

/** With no SPEC, it installs what the records list and this machine lacks. */
export async function add(specs: string[], line: CommandLine, shell: Shell): Promise<number> {
  const record = recordOf(line);
  for (const typed of specs) await install({ spec: specFor(typed, record) }, record, line, shell);
  if (specs.length > 0) return 0;
  const missing = listedPackages().filter((listed) => !isInstalled(listed));
  for (const listed of missing) await install(listed, listed.record, line, shell);
  if (missing.length === 0)
    shell.log.line(
      "info",
      "note",
      "Every listed package is installed. To add one, give its name, URL, tarball or folder.",
    );
  return 0;
}

function chosen(names: string[], line: CommandLine): ListedPackage[] {
  const all = listedIn(recordOf(line));
  const known = all.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return all.filter(({ name }) => names.length === 0 || names.includes(name));
  const other = listedPackages().find(({ name }) => name === unknown);
  const advice = other
    ? ` It is ${other.isProjects ? "the project's: add" : "your own: drop"} --project.`
    : suggestion(unknown, known);
  throw new AgentError("usage", `${recordOf(line)} lists no package ${unknown}.${advice}`);
}

/** Gets each again by its SPEC, so a version or a commit that was typed stays. */
export async function update(names: string[], line: CommandLine, shell: Shell): Promise<number> {
  const packages = chosen(names, line);
  for (const { spec, record } of packages) await install({ spec }, record, line, shell);
  if (packages.length === 0) shell.log.line("info", "note", `${recordOf(line)} lists no package.`);
  return 0;
}

export async function remove(names: string[], line: CommandLine, shell: Shell): Promise<number> {
  if (line.has("dry-run")) throw new AgentError("usage", "--dry-run goes with add and update.");
  for (const listed of chosen(names, line)) {
    setPin(listed.record, listed.name);
    uninstall(listed);
    report(line, shell, listed, "removed");
  }
  return 0;
}
