import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Plugin, ServerInfo } from "#plugin-api";
import { partsBelow, realPathOf, withHome } from "../lib/local-files.ts";

const WHOLE_DRIVE = /^(\/|[a-z]:[\\/]?|\/(mnt|Volumes)\/[^/]+|(\/run)?\/media(\/[^/]+){1,2})$/i;
const KEY_FOLDER = /[\\/]\.(ssh|gnupg|aws|azure|kube|docker|password-store|config[\\/]gcloud)([\\/]|$)/;

/** Why a folder is too much to hand to a model, if it is. */
export function whyTooWide(folder: string): string | undefined {
  const path = realPathOf(folder);
  if (WHOLE_DRIVE.test(path)) return "a whole drive";
  if (partsBelow(path, realPathOf(homedir()))) return "your whole home folder";
  return KEY_FOLDER.test(path) ? "your keys" : undefined;
}

/** The paths that an argument may hold: itself, `--root=PATH`, a container's `PATH:/inside` or `src=PATH,dst=...`. */
function pathsIn(argument: string, cwd: string): string[] {
  if (/^[a-z]:[\\/]?$/i.test(argument)) return [argument];
  const paths = argument.split(",").map((part) => part.replace(/^[\w-]+=/, "").replace(/(?<=..|^\/|^~):.*/, ""));
  return paths.filter(Boolean).map((path) => resolve(cwd, withHome(path)));
}

export function wideRootsOf({ name, args = [], cwd = "." }: ServerInfo): string[] {
  const paths = [...new Set(args.flatMap((argument) => pathsIn(argument, cwd)))].filter(whyTooWide);
  return paths.map((path) => `The server "${name}" is handed ${path}: ${whyTooWide(path)}. Give it a narrower folder.`);
}

/** Warns, once, of a server that was handed a drive, the home folder or a key folder. Always on. */
export function wideRoots(): Plugin {
  let hasLooked = false;
  return {
    name: "wide-roots",
    onInput(_input, ctx) {
      for (const warning of hasLooked ? [] : ctx.servers.flatMap(wideRootsOf)) ctx.notice(warning, "wide_root");
      hasLooked = true;
    },
  };
}
