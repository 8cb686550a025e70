// Where a server's paths lie on this disk, and how their bytes are read.
import { isUtf8 } from "node:buffer";
import { realpathSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Context, ServerInfo, Tool } from "#plugin-api";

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

/** With its links followed, as far as it exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return inRealFolder(path);
  }
}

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

/** Where on this disk a server may take a path to be. Gives none unless something shows that it works on this disk. */
export function localPathsOf(name: string, given: string, ctx: Context): string[] {
  const server = ctx.servers.find((server) => server.name === name);
  if (server && isElsewhere(server)) return [];
  const { folders } = ctx.tools.find((tool) => tool.server === name && tool.folders) ?? {};
  if (folders) return placesAmong(folders, given).filter((path) => folders.some((folder) => partsBelow(folder, path)));
  const path = withHome(given);
  const folder = dirname(path);
  if (isAbsolute(path)) return folder !== dirname(folder) && statsOf(folder) ? [path] : [];
  const cwd = server?.cwd ?? ctx.cwd;
  const roots = (server?.args ?? []).map((arg) => resolve(cwd, arg)).filter((root) => statsOf(root)?.isDirectory());
  // A plugin's tool runs in this process.
  return [...roots, ...(roots.length > 0 || !server || statsOf(resolve(cwd, path)) ? [cwd] : [])].map((root) =>
    resolve(root, path),
  );
}

export const requiredOf = ({ inputSchema }: Tool): string[] =>
  Array.isArray(inputSchema.required) ? inputSchema.required : [];

/** A file's text, and the way back to its own encoding. Bytes that are not Unicode are taken for Windows-1252. */
export function decodeFile(bytes: Buffer): { text: string; encode(text: string): Buffer } {
  const mark = bytes.toString("hex", 0, 2);
  if (/^(fffe|feff)$/.test(mark) && bytes.length % 2 === 0) {
    const ordered = (units: Buffer): Buffer => (mark === "feff" ? Buffer.from(units).swap16() : units);
    return {
      text: ordered(bytes).toString("utf16le"),
      encode: (text) => ordered(Buffer.from(text.replace(/^\ufeff?/, "\ufeff"), "utf16le")),
    };
  }
  if (isUtf8(bytes)) return { text: bytes.toString(), encode: (text) => Buffer.from(text) };
  const decoder = new TextDecoder("windows-1252");
  const characters = decoder.decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  function byteOf(character: string): number {
    if (!characters.includes(character))
      throw new Error(`The file is not in UTF-8, and its encoding has no ${character}.`);
    return characters.indexOf(character);
  }
  return { text: decoder.decode(bytes), encode: (text) => Buffer.from(Uint8Array.from(text, byteOf)) };
}
