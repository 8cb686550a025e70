// Lists what is below some paths, without reading any file.
import { readdirSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { stateFolder } from "#plugin-api";
import { isDraft } from "../lib/disk/drafts.ts";
import { inRealFolder, realPathOf } from "../lib/local-files.ts";
import { isDatabase, SIDE_FILES } from "./database.ts";
import type { Root } from "./scope.ts";
import { identityOf, kindOf, linkStatsOf, outlineOf, type Snapshot } from "./snapshot.ts";

export interface Entry {
  id: string;
  rank: Root["rank"];
  /** It changes with the content. */
  version: string;
  ctimeMs: number;
  birthtimeMs: number;
  /** It was changed so lately that the next change may get the same date. */
  isRecent: boolean;
  /** A folder whose content is not listed. */
  isUnlisted?: boolean;
  snapshot: Snapshot;
}

/** By path, with the highest rank and then the outermost first. */
export type Scan = Map<string, Entry>;

export const MOST_ENTRIES = 100_000;

/** How far the dates of a disk lag behind the clock. One that keeps whole seconds may round to two. */
export const tickMs = (date: number): number => (date % 1000 === 0 ? 2000 : 20);

export const isUntouched = (old: Entry, now: Entry): boolean =>
  old.id === now.id && old.version === now.version && old.ctimeMs === now.ctimeMs && !old.isRecent;

function entryOf(path: string, stats: Stats, rank: Root["rank"], hasLog: boolean): Entry | undefined {
  const kind = kindOf(stats);
  if (!kind) return undefined;
  const parts = [stats, ...(hasLog ? [linkStatsOf(`${path}-wal`) ?? []].flat() : [])];
  const latest = Math.max(...parts.map(({ ctimeMs }) => ctimeMs));
  return {
    id: identityOf(stats),
    rank,
    version: parts.map(({ size, mtimeMs }) => `${size}:${mtimeMs}`).join(),
    ctimeMs: latest,
    birthtimeMs: stats.birthtimeMs,
    isRecent: Date.now() - latest < tickMs(latest),
    snapshot: outlineOf(path, stats, kind),
  };
}

/** They are part of their database, and come and go with the programs that open it. */
function isSideFile(path: string): boolean {
  const ending = SIDE_FILES.find((ending) => path.endsWith(ending));
  return ending !== undefined && isDatabase(path.slice(0, -ending.length));
}

function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch {
    return undefined;
  }
}

/** Given an `earlier` scan, it leaves the same folders unlisted, so that the two can be compared. */
export function scan(roots: Root[], earlier?: Scan): Scan {
  const entries: Scan = new Map();
  const store = realPathOf(stateFolder());
  const unlisted = new Set(earlier?.values().flatMap(({ id, isUnlisted }) => (isUnlisted ? [id] : [])));
  const most = MOST_ENTRIES + (earlier?.size ?? 0);
  for (const { path: root, rank } of roots) {
    // A folder above it may have become a link.
    if (inRealFolder(root) !== root) continue;
    const disk = linkStatsOf(root)?.dev;
    const queue = [{ path: root, hasLog: true }];
    for (const { path, hasLog } of queue) {
      if (entries.has(path) || path === store || isDraft(basename(path)) || isSideFile(path)) continue;
      const stats = linkStatsOf(path);
      const entry = stats && entryOf(path, stats, rank, hasLog);
      if (!entry) continue;
      entries.set(path, entry);
      if (entry.snapshot.kind !== "folder") continue;
      const isListed = stats.dev === disk && !unlisted.has(entry.id) && Math.max(entries.size, queue.length) < most;
      const names = isListed ? namesIn(path) : undefined;
      if (!names) entry.isUnlisted = true;
      const known = new Set(names);
      for (const name of known) queue.push({ path: join(path, name), hasLog: known.has(`${name}-wal`) });
    }
  }
  return entries;
}
