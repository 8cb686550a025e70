// Where a server's paths lie on this disk.
import { readdirSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Context, ServerInfo, Tool } from "#plugin-api";
import { realPath } from "./disk/real-path.ts";

export const isElsewhere = ({ url, command = "", args = [] }: ServerInfo): boolean =>
  url !== undefined ||
  [command, ...args].some((word) => /^https?:\/\/|(^|[\\/ ])(docker|podman|ssh|kubectl|wsl)(\.exe)?($| )/.test(word));

const KEY_FILE = /\.(pem|key|p12|pfx|jks|keystore|kdbx|ppk|env)$|^id_(rsa|dsa|ecdsa|ed25519)|^credentials(\.json)?$/i;

export const isPrivateName = (name: string): boolean => name.startsWith(".") || KEY_FILE.test(name);

export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export const withHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => homedir());

/** With its links followed. Gives nothing if it leads nowhere. */
export function targetOf(path: string): string | undefined {
  try {
    return realPath(path);
  } catch {
    return undefined;
  }
}

/** With its links followed, as far as it exists. */
export const realPathOf = (path: string): string => targetOf(path) ?? inRealFolder(path);

/** The same, but for the entry itself, which stays a link if it is one. */
export const inRealFolder = (path: string): string =>
  path === dirname(path) ? path : join(realPathOf(dirname(path)), basename(path));

/** Gives nothing for a path outside the folder, and no parts for the folder itself. */
export function partsBelow(folder: string, path: string): string[] | undefined {
  const inside = relative(folder, path);
  const parts = inside.split(sep).filter(Boolean);
  return isAbsolute(inside) || parts[0] === ".." ? undefined : parts;
}

/** People name a file from the folder above, too: "notes/todo.txt" under --dir notes. */
export const placesAmong = (folders: string[], given: string): string[] =>
  [...folders, ...folders.map(dirname)].map((base) => resolve(base, given));

/** A name with an accent has two spellings in Unicode, and a server may take one for the other. Gives the disk's. */
export function asSpelledOnDisk(path: string): string {
  if (path.normalize("NFC") === path.normalize("NFD") || statsOf(path)) return path;
  const [folder, name] = [asSpelledOnDisk(dirname(path)), basename(path)];
  try {
    return join(folder, readdirSync(folder).find((other) => other.normalize() === name.normalize()) ?? name);
  } catch {
    return join(folder, name);
  }
}

/** The parts of a command line that may be paths: its words with and without quotes, and the values of `--flag=value`. */
export function pathWordsIn(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\<>|&;=()`])+/gs) ?? [];
  const unquoted = words.map((word) => word.replace(/"([^"]*)"|'([^']*)'|\\(.)/gs, "$1$2$3"));
  return [...new Set([line, line.slice(line.indexOf("=") + 1), ...unquoted])].map((word) =>
    withHome(word.replace(/^\$(HOME\b|\{HOME\})/, "~")),
  );
}

/** The paths that a server's command line may name, also behind a wrapper such as `sh -c "cd data && server ."`. */
export function pathsNamedBy({ args = [], cwd }: ServerInfo, ctx: Context): string[] {
  const words = args.flatMap(pathWordsIn).filter(Boolean);
  const base = resolve(cwd ?? ctx.cwd, words.includes("cd") ? (words[words.indexOf("cd") + 1] ?? "") : "");
  return [...new Set(words.map((word) => resolve(base, word)))];
}

/** Where on this disk a server may take a path to be. Gives none unless something shows that it works on this disk. */
export function localPathsOf(name: string, given: string, ctx: Context): string[] {
  const server = ctx.servers.find((server) => server.name === name);
  if (server && isElsewhere(server)) return [];
  const { folders } = ctx.tools.find((tool) => tool.server === name && tool.folders) ?? {};
  if (folders) return placesAmong(folders, given).filter((path) => folders.some((folder) => partsBelow(folder, path)));
  const path = withHome(given);
  const folder = dirname(path);
  if (isAbsolute(path))
    return folder !== dirname(folder) && statsOf(asSpelledOnDisk(folder)) ? [asSpelledOnDisk(path)] : [];
  const cwd = server?.cwd ?? ctx.cwd;
  const roots = (server ? pathsNamedBy(server, ctx) : []).filter((root) => statsOf(root)?.isDirectory());
  // A plugin's tool runs in this process.
  return [...roots, ...(roots.length > 0 || !server || statsOf(resolve(cwd, path)) ? [cwd] : [])].map((root) =>
    asSpelledOnDisk(resolve(root, path)),
  );
}

export const requiredOf = ({ inputSchema }: Pick<Tool, "inputSchema">): string[] =>
  Array.isArray(inputSchema.required) ? inputSchema.required : [];
