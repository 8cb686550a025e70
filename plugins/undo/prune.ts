// Keeps the store small. Only a new run does this, so an undo never loses what it is about to read.
import { readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "#plugin-api";
import { linkStatsOf } from "./snapshot.ts";
import { JOURNAL, StoredRun, storedIds, storeFolder } from "./store.ts";

const MOST_DAYS = 30;
const MOST_BYTES = 2 ** 30;

/** A run that only has to make room stays in the list, so that `agent undo` can say what became of it. */
function remove(id: string, copies: string[], time: Date, isExpired: boolean): void {
  const folder = join(storeFolder(), id);
  using lock = tryLock(join(folder, JOURNAL), "a+");
  if (!lock) return;
  if (isExpired) return void rmSync(folder, { recursive: true, force: true });
  StoredRun.read(id)?.append({ isPruned: true });
  for (const copy of copies) rmSync(copy, { force: true });
  utimesSync(folder, time, time);
}

/** Removes the runs that are too old, and a run's copies once newer ones fill the store. So no run is too large to be kept. */
export function prune(): void {
  const runs = storedIds().flatMap((id) => {
    const stats = linkStatsOf(join(storeFolder(), id));
    return stats?.isDirectory() ? { id, time: stats.mtime } : [];
  });
  let used = 0;
  for (const { id, time } of runs.sort((a, b) => b.time.getTime() - a.time.getTime())) {
    try {
      const folder = join(storeFolder(), id);
      const copies = readdirSync(folder).flatMap((name) => (name === JOURNAL ? [] : join(folder, name)));
      const size = copies.reduce((sum, copy) => sum + (linkStatsOf(copy)?.size ?? 0), 0);
      const isExpired = Date.now() - time.getTime() > MOST_DAYS * 86_400_000;
      if (isExpired || (size > 0 && used >= MOST_BYTES)) remove(id, copies, time, isExpired);
      else used += size;
    } catch {
      // Another process has just removed it, or a newer agent wrote it.
    }
  }
}
