// Takes a run back. That is a run of its own in the store, so it can be taken back in turn.
import { chmodSync, mkdirSync, readFileSync, renameSync, rmdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, relative } from "node:path";
import { diffOf } from "../../base/difference.ts";
import { AgentError } from "../../base/errors.ts";
import { draftOf, removeDrafts, systemReason, writeDraft } from "../../system/files.ts";
import { isSame, linkStatsOf, type Snapshot, snapshotOf } from "./snapshot.ts";
import { type FileChange, StoredRun } from "./store.ts";

/** After a kill, what changed this soon after its call began is taken for that call's work. */
const LONGEST_CALL_MS = 60_000;

export interface Step {
  path: string;
  now: Snapshot;
  wanted: Snapshot;
}

/** Whether an undo has taken it back, and has not been taken back itself. */
export const isUndone = (run: StoredRun, all: StoredRun[]): boolean =>
  all.some((other) => other.header.undoes === run.id && other.isDone && !isUndone(other, all));

export const shownPath = (path: string): string => (relative(".", path).startsWith("..") ? path : relative(".", path));

function isAsLeft({ path, after, since, isShared }: FileChange, now: Snapshot): boolean {
  if (after !== undefined) return !isShared && isSame(now, after);
  return !isShared && (linkStatsOf(path)?.ctimeMs ?? 0) < Date.parse(since) + LONGEST_CALL_MS;
}

/** What must be put back, the outer paths first. Throws if a file has changed since. */
export function stepsFor(run: StoredRun): Step[] {
  for (const { path } of run.changes) removeDrafts(path);
  const all = run.changes
    .map((change) => ({ change, now: snapshotOf(change.path) }))
    .filter(({ change, now }) => !isSame(now, change.before));
  const changed = all.filter(({ change, now }) => !isAsLeft(change, now)).map(({ change }) => shownPath(change.path));
  if (changed.length > 0)
    throw new AgentError(
      "unfinished",
      `Nothing was undone, since ${changed.join(", ")} ${changed.length > 1 ? "have" : "has"} changed since run ${run.id}.`,
    );
  return all
    .map(({ change: { path, before }, now }) => ({ path, now, wanted: before }))
    .sort((a, b) => a.path.length - b.path.length);
}

/** What the run did to each path. */
export async function describeSteps(run: StoredRun, steps: Step[]): Promise<string> {
  const parts: string[] = [];
  for (const { path, now, wanted } of steps) {
    const texts = [
      wanted?.kind === "file" ? run.bytesOf(wanted.hash) : "",
      now?.kind === "file" ? readFileSync(path) : "",
    ].map(String);
    const [before = "", after = ""] = texts;
    const isText = before !== after && !texts.some((text) => text.includes("\0"));
    const name = `${shownPath(path)}${(now ?? wanted)?.kind === "folder" ? "/" : ""}`;
    parts.push(
      `${name} was ${!wanted ? "made" : !now ? "removed" : "changed"}${isText ? `:\n${(await diffOf(before, after)).preview}` : "."}`,
    );
  }
  return parts.join("\n");
}

/** Every file is written beside its place first, so that what is likely to fail does so before anything has changed. */
function put(steps: Step[], from: StoredRun): void {
  const drafts = new Map<string, string>();
  try {
    for (const { path, wanted } of steps) {
      if (wanted?.kind === "folder" && !linkStatsOf(path)?.isDirectory()) rmSync(path, { force: true });
      if (wanted) mkdirSync(wanted.kind === "folder" ? path : dirname(path), { recursive: true });
      if (wanted?.kind === "file") drafts.set(path, writeDraft(path, from.bytesOf(wanted.hash), wanted.mode));
      if (wanted?.kind !== "link") continue;
      symlinkSync(wanted.target, draftOf(path));
      drafts.set(path, draftOf(path));
    }
    // A file that was moved gets its old place back before it loses its new one.
    const inward = steps.toReversed();
    for (const { path, wanted } of [
      ...inward.filter(({ wanted, now }) => wanted && now?.kind !== "folder"),
      ...inward.filter(({ wanted, now }) => !wanted || now?.kind === "folder"),
    ]) {
      const draft = drafts.get(path);
      if (wanted?.kind === "folder") chmodSync(path, wanted.mode);
      else if (linkStatsOf(path)?.isDirectory()) removeIfEmpty(path);
      else if (!draft) rmSync(path, { force: true });
      if (draft) renameSync(draft, path);
    }
  } finally {
    for (const draft of drafts.values()) rmSync(draft, { force: true });
  }
}

/** A folder that the run made stays if something else has been put in it. */
function removeIfEmpty(path: string): void {
  try {
    rmdirSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOTEMPTY") throw error;
  }
}

/** Gives the run that takes the undo back. */
export function undo(run: StoredRun): StoredRun {
  const steps = stepsFor(run);
  const own = StoredRun.begin({ folder: run.header.folder, prompt: `undo ${run.id}`, undoes: run.id });
  const now = (): Map<string, Snapshot> => new Map(steps.map(({ path }) => [path, snapshotOf(path)]));
  let isKept = false;
  try {
    own.keep(steps.map(({ path }) => path));
    isKept = true;
    put(steps, run);
  } catch (error) {
    if (isKept) {
      const back = steps.map((step) => ({ ...step, now: snapshotOf(step.path), wanted: step.now }));
      put(
        back.filter(({ now, wanted }) => !isSame(now, wanted)),
        own,
      );
      own.noteAfter(now());
    }
    own.tidy();
    throw error instanceof AgentError
      ? error
      : new AgentError(
          "input",
          `Nothing was undone: ${(error as NodeJS.ErrnoException).path ?? "a file"} cannot be written: ${systemReason(error)}.`,
        );
  }
  own.noteAfter(now());
  own.finish();
  return own;
}
