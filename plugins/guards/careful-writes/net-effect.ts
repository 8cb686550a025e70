// A file can be lost in several harmless steps, such as a deletion and then a new file of the same name.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { type Context, type ToolCall, wordsOf } from "#plugin-api";
import { decodeFile } from "../../lib/file-encoding.ts";
import { localPathsOf, realPathOf, statsOf } from "../../lib/local-files.ts";
import { MAX_BYTES } from "./old-content.ts";

/** For each file that the run has come to, by its real path, the text that it had then. */
export type FirstTexts = Map<string, string | undefined>;

function textAt(path: string): string | undefined {
  const stats = statsOf(path);
  try {
    return stats?.isFile() && stats.size <= MAX_BYTES ? decodeFile(readFileSync(path)).text : undefined;
  } catch {
    return undefined;
  }
}

function filesOf(call: ToolCall, first: FirstTexts, ctx: Context): string[] {
  return call.roles.places.flatMap((key) => {
    const readings = [call.arguments[key]].flatMap((given) =>
      typeof given === "string" ? localPathsOf(call.server, given, ctx).map(realPathOf) : [],
    );
    return readings.find((path) => first.has(path) || statsOf(path)) ?? readings.slice(0, 1);
  });
}

/** Call it just before the call runs. `known` is the text of a file that has been read already. */
export function noteFirstTexts(call: ToolCall, first: FirstTexts, ctx: Context, known?: string): void {
  for (const path of filesOf(call, first, ctx)) if (!first.has(path)) first.set(path, known ?? textAt(path));
}

/** The texts that the call would leave, where it writes a whole file, moves one or deletes one. */
function textsAfter(call: ToolCall, [path = "", destination]: string[]): Map<string, string | undefined> {
  const content = call.arguments[call.roles.content ?? ""];
  if (typeof content === "string") return new Map(statsOf(path) ? [] : [[path, content]]);
  if (destination) return new Map([[destination, textAt(path)]]).set(path, undefined);
  return new Map(wordsOf(call.tool).some((word) => /^(delete|remove|rm|trash)$/.test(word)) ? [[path, undefined]] : []);
}

/** The name of a file that this call would leave with little of its first text, which no other file would hold either. */
export function fileLostBy(
  call: ToolCall,
  first: FirstTexts,
  ctx: Context,
  isLoss: (before: string, after: string) => boolean,
): string | undefined {
  const after = textsAfter(call, filesOf(call, first, ctx));
  if (after.size === 0) return undefined;
  const now = new Map(first.keys().map((path) => [path, textAt(path)]));
  function isLost(path: string, texts: Map<string, string | undefined>): boolean {
    const old = first.get(path);
    if (!old || texts.get(path) === undefined) return false;
    return texts.values().every((text) => text === undefined || isLoss(old, text));
  }
  const next = new Map([...now, ...after]);
  const lost = first.keys().find((path) => isLost(path, next) && !isLost(path, now));
  return lost && basename(lost);
}
