// The paths on this machine that a call may change.
import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { inRealFolder, isElsewhere, localPathsOf } from "../../../plugins/local-files.ts";
import { scalarsIn } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import { statementsOf } from "../../core/call/record.ts";
import type { Context } from "../../core/plugin.ts";
import type { ToolCall } from "../../core/tools.ts";
import { linkStatsOf, treeOf } from "./snapshot.ts";

const MOST_MIB = 256;
const MOST_FILES = 10_000;
/** A command that names a larger file mostly only reads it. */
const LARGEST_GUESSED = 2 ** 24;
const MOST_GUESSED = 100;
const TAKES_TREE = /^(move|mv|rename|delete|remove|rm|rmdir|trash)$/;

/** The path, what it leads to if it is a link, and the folders above it that are yet to be made. */
function withNeighbours(given: string): string[] {
  const paths = [inRealFolder(given)];
  if (linkStatsOf(given)?.isSymbolicLink() && Bun.file(given).size > 0) paths.push(realpathSync(given));
  for (
    let folder = dirname(paths[0] as string);
    !linkStatsOf(folder) && folder !== dirname(folder);
    folder = dirname(folder)
  )
    paths.push(folder);
  return paths;
}

/** The files that a command names, and the database that a server was started on. */
function guessedPaths(call: ToolCall, ctx: Context): string[] {
  const server = ctx.servers.find(({ name }) => name === call.server);
  const statements = statementsOf(call);
  if (statements.length > 0 && statements.every(({ effect }) => effect === "read")) return [];
  const texts = scalarsIn(call.arguments).filter(({ length }) => length < 4096);
  const words =
    statements.length > 0
      ? (server?.args ?? []).filter((arg) => /\.(db|sqlite3?)$/.test(arg))
      : texts.flatMap((text) => [text, ...(text.match(/(?<=")[^"]+(?=")|(?<=')[^']+(?=')|[^\s"'<>|&;=()]+/g) ?? [])]);
  return [...new Set(words)].slice(0, MOST_GUESSED).flatMap((word) => {
    const path = resolve(server?.cwd ?? ctx.cwd, word);
    const stats = linkStatsOf(path);
    // Without its log, a copy of such a database is not the database.
    if (stats)
      return stats.isDirectory() || stats.size > LARGEST_GUESSED || linkStatsOf(`${path}-wal`)
        ? []
        : withNeighbours(path);
    return /^[^\s\0-][^\0\n]{0,200}$/.test(word) && /[./]/.test(word) && linkStatsOf(dirname(path))
      ? [inRealFolder(path)]
      : [];
  });
}

/** Throws if there is more than is worth a copy. */
export function touchedBy(call: ToolCall, ctx: Context): string[] {
  if (call.effect === "read" || ctx.servers.some((server) => server.name === call.server && isElsewhere(server)))
    return [];
  const places = call.roles.places.flatMap((key) => call.arguments[key]).filter((place) => typeof place === "string");
  if (places.length === 0) return guessedPaths(call, ctx);
  const [first = [], ...others] = places.map((place) =>
    place.startsWith("/") ? [place] : localPathsOf(call.server, place, ctx),
  );
  const isMove = call.roles.places.length > 1;
  // A folder as the destination may mean a place in it.
  const within = others
    .flat()
    .flatMap((path) => (isMove && linkStatsOf(path)?.isDirectory() ? join(path, basename(places[0] as string)) : []));
  const trees = wordsOf(call.tool).some((word) => TAKES_TREE.test(word))
    ? [...first, ...(isMove ? [] : others.flat())]
    : [];
  const below = trees.flatMap((path) =>
    treeOf(inRealFolder(path))
      .take(MOST_FILES + 1)
      .toArray(),
  );
  const paths = [...new Set([...[...first, ...others.flat(), ...within].flatMap(withNeighbours), ...below])];
  if (paths.length > MOST_FILES) throw new Error(`it takes in over ${MOST_FILES} files`);
  if (paths.reduce((sum, path) => sum + (linkStatsOf(path)?.size ?? 0), 0) > MOST_MIB * 2 ** 20)
    throw new Error(`it takes in over ${MOST_MIB} MiB`);
  // Where a folder's content will land, since a kill may come before that is seen.
  const landed = (isMove ? [...others.flat(), ...within] : [])
    .filter((to) => !linkStatsOf(to))
    .flatMap((to) =>
      first
        .map(inRealFolder)
        .flatMap((from) =>
          below.filter((path) => path.startsWith(from + sep)).map((path) => inRealFolder(to) + path.slice(from.length)),
        ),
    );
  return [...new Set([...paths, ...landed])];
}
