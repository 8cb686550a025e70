// Which files a call can get at, for a guard that is to hold for every tool.
import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import type { Context, ToolCall } from "#plugin-api";
import { localPathsOf } from "./local-files.ts";

/** With its links followed, as far as it exists. */
function real(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(real(dirname(path)), basename(path));
  }
}

const isWithin = (path: string, folder: string, inside = relative(folder, path)): boolean =>
  !isAbsolute(inside) && inside.split(sep)[0] !== "..";

/**
 * Whether a call may get at this absolute path: it names the path, something in it or a folder above it, or it cannot be told
 * what it gets at, as with a search that takes no folder.
 * @example if (mayReach(call, "/srv/notes/private", ctx)) return { deny: "That is private." };
 */
export function mayReach(call: ToolCall, path: string, ctx: Context): boolean {
  const given = call.roles.places.flatMap((key) => call.arguments[key] ?? []).map(String);
  const readings = given.map((place) => (/[*?[{]/.test(place) ? [] : localPathsOf(call.server, place, ctx)));
  const isNear = (place: string): boolean => isWithin(real(place), real(path)) || isWithin(real(path), real(place));
  return readings.length === 0 || readings.some((places) => places.length === 0 || places.some(isNear));
}
