// Where on this disk to look, before and after a call. It only says where to look: what happened is then read off the disk.
import { readdirSync, readlinkSync, statfsSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { type Context, type ServerInfo, scalarsIn, type ToolCall, wordsOf } from "#plugin-api";
import {
  asSpelledOnDisk,
  inRealFolder,
  isElsewhere,
  localPathsOf,
  partsBelow,
  pathsNamedBy,
  pathWordsIn,
  realPathOf,
  statsOf,
  withHome,
} from "../lib/local-files.ts";
import { statementsOf } from "../lib/sql/calls.ts";
import { isDatabase } from "./database.ts";
import type { UndoOptions } from "./options.ts";
import { linkStatsOf } from "./snapshot.ts";

export interface Root {
  /** Real and absolute. All that is below it counts too. */
  path: string;
  /**
   * What is `required` must have a copy, what is `named` is copied first, and what is only `near` as far as there is room.
   * What our own tool has `renamed` needs none.
   */
  rank: (typeof RANKS)[number];
}

export interface Scope {
  roots: Root[];
  /**
   * What the roots are to the call. One of our `own` file tools changes nothing else. A tool that takes `paths`, a `command`
   * or `data` that its server keeps on this disk is taken to do what is seen there. An `open` one may do anything beside that.
   */
  kind: "own" | "paths" | "command" | "data" | "open";
  /** Its server says that it reaches nothing outside. */
  isLocal?: boolean;
}

const RANKS = ["required", "named", "near", "renamed"] as const;
const MOST_WORDS = 200;
const LONGEST_PATH = 4096;
const DELETES = /^(delete|remove|rm|rmdir|trash)$/;
const COMMAND = /^(command|cmd|script)s?$/;
const PATH_KEY = /path|dir|file|folder/i;

const isFolder = (path: string): boolean => statsOf(path)?.isDirectory() === true;

/** The entry and what it leads to. Of one that is missing, the outermost folder that is missing too. */
function realPathsOf(path: string): string[] {
  let entry = inRealFolder(asSpelledOnDisk(path));
  const target = linkStatsOf(entry)?.isSymbolicLink() ? [realPathOf(resolve(dirname(entry), readlinkSync(entry)))] : [];
  while (!linkStatsOf(dirname(entry)) && entry !== dirname(entry)) entry = dirname(entry);
  return [entry, ...target];
}

/** /proc and /sys have no blocks, and their files change by themselves. */
function isOnDisk(path: string): boolean {
  try {
    return statfsSync(linkStatsOf(path)?.isDirectory() ? path : dirname(path)).blocks > 0;
  } catch {
    return false;
  }
}

const ranked = (paths: string[], rank: Root["rank"]): Root[] =>
  paths.flatMap(realPathsOf).map((path) => ({ path, rank }));

const isOwn = ({ server }: ToolCall, { servers }: Context): boolean =>
  server === "files" && !servers.some(({ name }) => name === server);

function rootsOfPlaces(call: ToolCall, places: string[], ctx: Context, cwd: string): Root[] {
  const deletes = wordsOf(call.tool).some((word) => DELETES.test(word));
  const isFenced = ctx.tools.some(({ server, folders }) => server === call.server && folders);
  return places.flatMap((place, at) => {
    const readings = [...localPathsOf(call.server, place, ctx), ...(isFenced ? [] : [resolve(cwd, withHome(place))])];
    // A move must not wait for a person, whatever its size.
    if (at === 0 && call.roles.places.length > 1) return ranked(readings, isOwn(call, ctx) ? "renamed" : "named");
    return readings.flatMap((path) => ranked([path], deletes || !isFolder(path) ? "required" : "near"));
  });
}

function rootsOfCommand(command: string, cwd: string): Root[] {
  const words = pathWordsIn(command).filter((word) => word && !word.startsWith("-") && !/[\0\n]/.test(word));
  const paths = words.slice(0, MOST_WORDS).map((word) => resolve(cwd, word.replace(/[^/]*[*?[{].*/, "")));
  const folders = paths.filter(isFolder).map(realPathOf);
  // Other programs are at work in the folders above this one, and in /tmp.
  const isShared = (folder: string): boolean =>
    !!partsBelow(folder, cwd) || ((statsOf(folder)?.mode ?? 0) & 0o1000) > 0;
  const own = paths.filter((path) => !isFolder(path) || !isShared(realPathOf(path)));
  const landings = folders.filter(isShared).flatMap((folder) => own.map((path) => join(folder, basename(path))));
  const isAside = (path: string): boolean => isFolder(path) && !partsBelow(cwd, path);
  return [...own, ...landings]
    .flatMap((path) => ranked([path], isAside(path) ? "near" : "named"))
    .concat({ path: cwd, rank: "near" });
}

/** What a server was started on. An SQLite server that was told of no database may have one in its folder. */
function filesOf(server: ServerInfo, env: string[], takesSql: boolean, ctx: Context, cwd: string): string[] {
  const args = [...(server.args ?? []), ...env].map((arg) =>
    arg.replace(/\b(sqlite3?:\/{3}|file:(\/\/)?)([^?\s]+)\S*/, "$3"),
  );
  const paths = pathsNamedBy({ ...server, args }, ctx);
  const isNew = (path: string): boolean => extname(path) !== "" && !linkStatsOf(path) && isFolder(dirname(path));
  const files = paths.filter((path) =>
    takesSql ? isDatabase(path) || statsOf(path)?.size === 0 : statsOf(path)?.isFile(),
  );
  const isSqlite = takesSql && /sqlite/i.test([server.name, server.command, ...args].join());
  const folders = isSqlite && files.length === 0 ? [cwd, ...paths.filter(isFolder)] : [];
  const inside = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  return [...files, ...paths.filter(isNew), ...inside.filter(isDatabase)];
}

function findScope(call: ToolCall, ctx: Context, { variables }: UndoOptions): Scope {
  const server = ctx.servers.find(({ name }) => name === call.server);
  if (server && isElsewhere(server)) return { roots: [], kind: "open" };
  const cwd = realPathOf(resolve(ctx.cwd, server?.cwd ?? ""));
  const textsOf = (isWanted: (key: string) => boolean): string[] =>
    Object.entries(call.arguments)
      .flatMap(([key, value]) => (isWanted(key) ? scalarsIn(value) : []))
      .filter((text) => text && !text.includes("\0"));
  const pathsOf = (isWanted: (key: string) => boolean): string[] =>
    textsOf(isWanted).flatMap((text) => (text.length < LONGEST_PATH ? resolve(cwd, withHome(text)) : []));
  const commands = textsOf((key) => COMMAND.test(key));
  const places = call.roles.places.flatMap((key) => textsOf((other) => other === key));
  const takesSql = statementsOf(call).length > 0;
  const env = variables[call.server] ?? [];
  const roots = [
    ...rootsOfPlaces(call, places, ctx, cwd),
    ...commands.flatMap((command) => rootsOfCommand(command, cwd)),
  ];
  const { openWorldHint } = call.annotations;
  if (commands.length > 0) return { roots, kind: "command" };
  if (isOwn(call, ctx)) return { roots, kind: "own" };
  if (roots.length > 0) return { roots, kind: openWorldHint ? "open" : "paths" };
  return {
    roots: [
      ...ranked(
        pathsOf(() => true).filter((path) => statsOf(path)?.isFile()),
        "named",
      ),
      ...ranked(server ? filesOf(server, env, takesSql, ctx, cwd) : [], "named"),
      ...ranked(pathsOf((key) => PATH_KEY.test(key)).filter(isFolder), "near"),
    ],
    kind: takesSql || openWorldHint === false ? "data" : "open",
  };
}

export function scopeOf(call: ToolCall, ctx: Context, options: UndoOptions): Scope {
  const { roots, kind } = findScope(call, ctx, options);
  const best = roots.filter(({ path }) => isOnDisk(path)).sort((a, b) => RANKS.indexOf(a.rank) - RANKS.indexOf(b.rank));
  return {
    roots: [...Map.groupBy(best, ({ path }) => path).values()].map(([root]) => root as Root),
    kind,
    isLocal: call.annotations.openWorldHint === false,
  };
}
