// Gets a package and its dependencies into a folder, and runs none of it.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { type JsonObject, objectIn } from "../../base/json.ts";
import { readManifest } from "../../config/packages/package.ts";
import type { Pin } from "../../config/packages/record.ts";
import { kindOfPath } from "../../system/files.ts";
import { resolvePath } from "../../system/folders.ts";
import { packFolder, runBun } from "./bun.ts";

const TARBALL = "./package.tgz";
/** The running agent provides this module. A package of that name in a registry is somebody else's. */
const HOST = "pipe-agent";

export const isLocal = (spec: string): boolean =>
  isAbsolute(spec) || /^[.~]/.test(spec) || (/\.(tgz|tar\.gz)$/.test(spec) && !spec.includes("://"));

/** What Bun is given. A folder or a tarball is copied, so that a later change to it changes nothing. */
async function sourceOf(spec: string, from: string, folder: string, signal: AbortSignal): Promise<string> {
  if (!isLocal(spec)) return spec.replace(/^(file|ssh):\/\//, "git+$&");
  const path = resolvePath(from, spec);
  if (!kindOfPath(path)) throw new AgentError("usage", `There is no file or folder ${path}.`);
  if (kindOfPath(path) === "file") copyFileSync(path, join(folder, TARBALL));
  else if (["package.json", "SKILL.md", "scripts", "skills"].some((name) => kindOfPath(join(path, name))))
    await packFolder(path, join(folder, TARBALL), signal);
  else
    throw new AgentError(
      "usage",
      `${path} has no package.json and no SKILL.md. agent plugins new NAME writes a package.`,
    );
  return TARBALL;
}

/** With a `lock` it gets exactly what that pins. A path in `spec` starts at `from`. */
export async function download(
  { spec, lock }: Pick<Pin, "spec"> & { lock?: JsonObject },
  from: string,
  folder: string,
  signal: AbortSignal,
): Promise<Pin & { name: string }> {
  if (spec.startsWith("-")) throw new AgentError("usage", `${spec} is no package.`);
  const write = (name: string, data: unknown): void => writeFileSync(join(folder, name), JSON.stringify(data));
  const source = await sourceOf(spec, from, folder, signal);
  mkdirSync(join(folder, "host"));
  write("host/package.json", { name: HOST, version: "0.0.0" });
  const { dependencies } = objectIn(objectIn(lock?.workspaces)[""]);
  write("package.json", { dependencies, overrides: { [HOST]: "file:./host" } });
  if (lock) write("bun.lock", lock);
  // A cache of its own, since a shared one would give an older tarball or commit of the same name.
  const cache = join(folder, "cache");
  const action = lock ? ["install", "--frozen-lockfile"] : ["add", "--exact", source];
  const flags = ["--linker=hoisted", "--save-text-lockfile", `--cache-dir=${cache}`];
  const failure = `${spec} cannot be installed${lock ? " as it is pinned. To take it as it is now, use agent plugins update" : ""}.`;
  await runBun([...action, ...flags], folder, signal, failure);
  for (const path of [cache, join(folder, TARBALL)]) rmSync(path, { recursive: true, force: true });
  const [name = ""] = Object.keys(objectIn(readManifest(folder).dependencies));
  const { version = "0.0.0" } = readManifest(join(folder, "node_modules", name));
  lock ??= objectIn(Bun.JSONC.parse(readFileSync(join(folder, "bun.lock"), "utf8")));
  return { name, spec, version: String(version), lock };
}
