// What it would take to undo a run, as the disk is now.
import { relative } from "node:path";
import { AgentError, firstOf, foldersAbove } from "#plugin-api";
import { type Change, inverseOf, isMove, pathsOf } from "./change.ts";
import { isUndone, whereIs } from "./history.ts";
import { type Plan, planOf } from "./plan.ts";
import { linkStatsOf } from "./snapshot.ts";
import type { StoredRun } from "./store.ts";

export interface Undo {
  /** The one that was asked for, and any that changed the same files in turn with it. */
  runs: [StoredRun, ...StoredRun[]];
  /** Where its working folder is now. */
  folder: string;
  plan: Plan;
  /** An earlier try that a kill cut short, and the steps that it had made. */
  killed?: StoredRun;
  made: Change[];
}

const MOST_NAMED = 10;

export const shownPath = (path: string): string =>
  relative(".", path).startsWith("..") ? path : relative(".", path) || ".";

export function changedSince(paths: string[], [{ id }]: Undo["runs"]): AgentError {
  const names = [...new Set(paths)].map(shownPath);
  return new AgentError(
    "unfinished",
    `Nothing was undone, since ${firstOf(names, MOST_NAMED)} ${names.length > 1 ? "have" : "has"} changed since run ${id}.`,
  );
}

/** The changes of a run, at the paths that they have now that its folder may have been renamed. */
export function located(run: StoredRun, changes: Change[]): Change[] {
  const { moved } = whereIs(run);
  return changes.map((change) => ({
    ...change,
    path: moved(change.path),
    ...(isMove(change) && { from: moved(change.from) }),
  }));
}

function changesOf(runs: StoredRun[]): Change[] {
  const changes = runs.flatMap((run) => located(run, run.undoable));
  return runs.length > 1 ? changes.sort((a, b) => a.time - b.time) : changes;
}

/** Whether `later` holds a change that may build on one of `earlier`, and that came before the `end` of their runs. */
function isInterleaved(earlier: Change[], later: Change[], end: number): boolean {
  const [touched, below] = [new Map<string | undefined, number>(), new Map<string, number>()];
  for (const change of earlier.toReversed()) {
    for (const path of pathsOf(change)) {
      touched.set(path, change.time);
      for (const folder of foldersAbove(path)) below.set(folder, change.time);
    }
    // The names of one file are told by its content.
    if (!isMove(change) && change.after?.hash) touched.set(change.after.hash, change.time);
  }
  const buildsOn = (change: Change): boolean => {
    const keys = pathsOf(change).flatMap((path) => [path, ...foldersAbove(path)]);
    const times = [
      ...[...keys, isMove(change) ? undefined : change.before?.hash].map((key) => touched.get(key)),
      ...pathsOf(change).map((path) => below.get(path)),
    ];
    return times.some((time = Infinity) => time < change.time);
  };
  return later.some((change) => change.time < end && buildsOn(change));
}

/** Runs that overlapped and changed the same files in turn can be undone only together. */
function withInterleaved(runs: Undo["runs"], all: StoredRun[]): Undo["runs"] {
  const changes = changesOf(runs);
  const end = Math.max(...runs.map(({ lastTime }) => lastTime));
  const other = all.find(
    (other) =>
      !runs.includes(other) &&
      !other.header.undoes &&
      other.lastTime > (changes[0]?.time ?? Infinity) &&
      isInterleaved(changes, changesOf([other]), end) &&
      !isUndone(other, all),
  );
  return other ? withInterleaved([...runs, other], all) : runs;
}

async function resumed(run: StoredRun, killed: StoredRun, all: StoredRun[]): Promise<Undo> {
  const { at } = killed.progress;
  const steps = located(killed, killed.progress.steps);
  const plan = await planOf(steps.slice(at), true);
  const others = all.filter(({ id }) => killed.header.alsoUndoes?.includes(id));
  return {
    runs: [run, ...others],
    folder: whereIs(run).folder,
    plan,
    killed,
    made: steps.slice(0, at + Number(plan.isFirstMade)),
  };
}

async function anew(run: StoredRun, all: StoredRun[]): Promise<Undo> {
  const runs = run.header.undoes ? ([run] as Undo["runs"]) : withInterleaved([run], all);
  return { runs, folder: whereIs(run).folder, plan: await planOf(changesOf(runs).map(inverseOf).reverse()), made: [] };
}

/** Throws if a file has changed since. */
export async function undoOf(run: StoredRun, all: StoredRun[]): Promise<Undo> {
  const killed = all.find(
    (other) => other.header.undoes === run.id && !other.isDone && other.progress.at >= 0 && !isUndone(other, all),
  );
  const undo = await (killed ? resumed(run, killed, all) : anew(run, all));
  const conflicts = undo.plan.changed;
  if (conflicts.length === 0) return undo;
  if (linkStatsOf(undo.folder)) throw changedSince(conflicts, undo.runs);
  throw new AgentError(
    "unfinished",
    `Nothing was undone, since the folder of run ${run.id}, ${undo.folder}, is gone. If it was renamed, run agent undo in it.`,
  );
}
