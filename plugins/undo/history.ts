// Which runs belong to the working folder, and which of them `agent undo` takes.
import { join } from "node:path";
import { AgentError, foldersAbove, oneLine, shorten } from "#plugin-api";
import { partsBelow } from "../lib/local-files.ts";
import { pathsOf } from "./change.ts";
import { identityOf, linkStatsOf } from "./snapshot.ts";
import type { StoredRun } from "./store.ts";

/** Whether an undo has taken it back, and has not been taken back itself. */
export const isUndone = (run: StoredRun, all: StoredRun[]): boolean =>
  all.some(
    (other) =>
      (other.header.undoes === run.id || other.header.alsoUndoes?.includes(run.id)) &&
      other.isDone &&
      !isUndone(other, all),
  );

export const titleOf = ({ id, header: { time, prompt } }: StoredRun): string =>
  `${id}  ${new Date(time).toLocaleString("sv").slice(0, 16)}  ${shorten(oneLine(prompt), 60)}`;

/** A folder that was renamed is known again if the working folder is that one, or in it. */
export function whereIs({ header }: StoredRun): { folder: string; moved(path: string): string } {
  const isIt = (path: string): boolean => {
    const stats = linkStatsOf(path);
    return !!stats && identityOf(stats) === header.folderId;
  };
  const folder = [process.cwd(), ...foldersAbove(process.cwd())].find(isIt) ?? header.folder;
  function moved(path: string): string {
    const parts = folder === header.folder ? undefined : partsBelow(header.folder, path);
    return parts ? join(folder, ...parts) : path;
  }
  return { folder, moved };
}

/** A run from a folder above counts only if it changed something here, or one from the home folder would count everywhere. */
export function isHere(run: StoredRun): boolean {
  const [{ folder, moved }, cwd] = [whereIs(run), process.cwd()];
  if (run.isEmpty || !partsBelow(folder, cwd)) return false;
  return folder === cwd || run.changes.flatMap(pathsOf).some((path) => partsBelow(cwd, moved(path)));
}

/** What a run did beyond its files stays, also once those are back. */
const isOpen = (run: StoredRun, all: StoredRun[]): boolean =>
  !run.header.undoes && !run.isEmpty && (run.gaps.length > 0 || !isUndone(run, all));

function noRunHere(all: StoredRun[]): AgentError {
  const above = all.find((run) => partsBelow(whereIs(run).folder, process.cwd()) && isOpen(run, all));
  const advice = above
    ? `The latest in ${whereIs(above).folder} changed nothing here. To take it back: agent undo ${above.id}`
    : "agent undo --list shows the runs.";
  return new AgentError("usage", `No run in this folder has changes to undo. ${advice}`);
}

function stopAt(run: StoredRun, all: StoredRun[], older?: StoredRun): AgentError {
  const hasPart = run.status === "partly undoable" && !isUndone(run, all);
  const lines = [
    `Nothing was undone, since run ${run.id} ${hasPart ? "can be undone only in part" : "has changes that cannot be undone"}.`,
    titleOf(run),
    ...run.gaps,
    ...(hasPart ? [`To take back what it did to files: agent undo ${run.id}`] : []),
    ...(older ? [`To go past it, name the run before it: agent undo ${older.id}`] : []),
  ];
  return new AgentError("unfinished", lines.join("\n"));
}

/** Without an id, it is the latest run here that is not undone. One that cannot be undone whole is never passed over. */
export function chosenRun(id: string | undefined, all: StoredRun[]): StoredRun {
  const open = all.filter((run) => isHere(run) && isOpen(run, all));
  const run = id ? all.find((run) => run.id === id) : open[0];
  if (!run && !id) throw noRunHere(all);
  if (!run)
    throw new AgentError(
      "usage",
      `No run has the id ${id}. A prompt that starts with that word goes after -p. agent undo --list shows the runs.`,
    );
  if (id && isUndone(run, all)) throw new AgentError("usage", `Run ${id} is already undone.`);
  if (run.status === "undoable" || (id && run.status === "partly undoable")) return run;
  const older = open.slice(open.indexOf(run) + 1).find((other) => other.undoable.length > 0 && !isUndone(other, all));
  throw stopAt(run, all, id ? undefined : older);
}
