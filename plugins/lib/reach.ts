// Which files a call can get at, for a guard that is to hold for every tool.
import type { Context, ToolCall } from "#plugin-api";
import { localPathsOf, partsBelow, realPathOf } from "./local-files.ts";

/**
 * Whether a call may get at this absolute path: it names the path, something in it or a folder above it, or it cannot be told
 * what it gets at, as with a search that takes no folder.
 * @example if (mayReach(call, "/srv/notes/private", ctx)) return { deny: "That is private." };
 */
export function mayReach(call: ToolCall, path: string, ctx: Context): boolean {
  const given = call.roles.places.flatMap((key) => call.arguments[key] ?? []).map(String);
  const readings = given.map((place) => (/[*?[{]/.test(place) ? [] : localPathsOf(call.server, place, ctx)));
  const real = realPathOf(path);
  const isNear = (place: string): boolean => !!(partsBelow(real, place) ?? partsBelow(place, real));
  return readings.length === 0 || readings.some((places) => places.length === 0 || places.map(realPathOf).some(isNear));
}
