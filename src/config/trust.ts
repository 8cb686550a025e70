import { dirname, extname, isAbsolute, join } from "node:path";
import { realPath } from "../../plugins/lib/disk/real-path.ts";
import { AgentError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { kindOfPath, readText, writePrivately } from "../system/files.ts";
import { stateFolder } from "../system/folders.ts";
import { isCode, readDataFile } from "./data-file.ts";
import { describeLoadError } from "./import-module.ts";
import { filesOf, usesIn } from "./plugin-uses.ts";

const FORMAT_VERSION = 1;

export interface Trust {
  /** "changed" means that it was trusted as it stood earlier. */
  status: "trusted" | "changed" | "unknown";
  /** The config, and every file that it imports by path. */
  files: string[];
  /** Those that are not as they were when it was trusted. */
  changed: string[];
  grant(): void;
}

/** Looks at a config or a script without running any of it. */
export async function examineTrust(configPath: string): Promise<Trust> {
  const path = realPath(configPath);
  const hashes: Record<string, string> = {};
  const plugins = isCode(path) ? [] : usesIn(await settingsIn(path), configPath);
  const pending = new Set([path, ...plugins.flatMap((use) => filesOf(use, dirname(configPath)))]);
  for (const file of pending) {
    if (kindOfPath(file) !== "file") continue;
    hashes[file] = Bun.SHA256.hash(await Bun.file(file).bytes(), "hex");
    if (isCode(file)) for (const imported of await importsByPath(realPath(file))) pending.add(imported);
  }

  // Under the path as found: a link to a trusted config would run its servers in another folder.
  const record = join(stateFolder(), "trust", `${Bun.SHA256.hash(configPath, "hex")}.json`);
  const stored: unknown = await Bun.file(record)
    .json()
    .catch(() => undefined);
  const isKnown = isObject(stored) && stored.v === FORMAT_VERSION;
  const known = isKnown && isObject(stored.files) ? stored.files : hashes;
  return {
    status: !isKnown ? "unknown" : Bun.deepEquals(stored.files, hashes) ? "trusted" : "changed",
    files: Object.keys(hashes),
    changed: Object.keys({ ...hashes, ...known }).filter((file) => hashes[file] !== known[file]),
    grant: () =>
      writePrivately(record, `${JSON.stringify({ v: FORMAT_VERSION, config: configPath, files: hashes })}\n`),
  };
}

async function settingsIn(path: string): Promise<unknown> {
  if (/\.(jsonc?|ya?ml)$/i.test(path)) return readDataFile(path);
  return (await (await import("./scripts/front-matter.ts")).splitScript(await readText(path, "config"), path)).settings;
}

async function importsByPath(file: string): Promise<string[]> {
  const source = (await readText(file, "config")).replace(/^#!.*/, "");
  const loader = extname(file).replace(/^\.[cm]?/, "") as Bun.JavaScriptLoader;
  try {
    return new Bun.Transpiler({ loader })
      .scanImports(source)
      .filter(({ path }) => path.startsWith(".") || isAbsolute(path))
      .flatMap(({ path }) => resolveImport(path, dirname(file)));
  } catch (error) {
    throw new AgentError("config", describeLoadError(file, error));
  }
}

/** A file that is missing now changes the set of hashes when it appears. */
function resolveImport(specifier: string, folder: string): string[] {
  try {
    return [Bun.resolveSync(specifier, folder)];
  } catch {
    return [];
  }
}
