// Where a server's paths lie on this disk, and which of its tools reads them.
import { type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, resolve } from "node:path";
import { type Context, type ServerInfo, type Tool, wordsOf } from "#plugin-api";

export const isElsewhere = ({ url, command = "", args = [] }: ServerInfo): boolean =>
  url !== undefined ||
  [command, ...args].some((word) => /^https?:\/\/|(^|[\\/ ])(docker|podman|ssh|kubectl|wsl)(\.exe)?($| )/.test(word));

export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Where on this disk a server may take a path to be. Gives none unless something shows that it works on this disk. */
export function localPathsOf(name: string, given: string, ctx: Context): string[] {
  const server = ctx.servers.find((server) => server.name === name);
  if (server && isElsewhere(server)) return [];
  const path = given.replace(/^~(?=\/)/, () => homedir());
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

const isDeprecated = ({ description }: Tool): boolean => /\bdeprecated\b/i.test(description);

/** The read-only tools that give the text of one file, the likeliest first. */
export const fileReaders = (tools: Tool[]): Tool[] =>
  tools
    .filter(({ effect, roles: { places }, tool }) => {
      const name = wordsOf(tool).join(" ");
      const isOne = places.length === 1 && !/s$/.test(places[0] ?? "");
      return (
        effect === "read" &&
        isOne &&
        /\b(read|cat|contents?|get (file|note)$)\b/.test(name) &&
        !/media|image|dir/.test(name)
      );
    })
    .toSorted((a, b) => Number(isDeprecated(a)) - Number(isDeprecated(b)));
