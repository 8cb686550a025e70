// Takes a run back. That is a run of its own in the store, so it can be taken back in turn, or finished after a kill.
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { AgentError, systemReason } from "#plugin-api";
import { removeDrafts } from "../lib/disk/drafts.ts";
import { apply, finishFolders, type Sources } from "./apply.ts";
import { type Change, inverseOf, isMove } from "./change.ts";
import { MOST_DURABLE } from "./copies.ts";
import { hasSameContent, readContent } from "./snapshot.ts";
import { StoredRun } from "./store.ts";
import { changedSince, shownPath, type Undo } from "./undo.ts";

/** Copies all that the steps take away, and makes sure of all that they write. */
async function secure(own: StoredRun, { plan, runs }: Undo, sources: Sources): Promise<void> {
  for (const [at, step] of plan.steps.entries()) {
    if (isMove(step) || (hasSameContent(step.before, step.after) && !step.partsLinks)) continue;
    const { before, after } = step;
    const source = plan.sources.get(step);
    if (source && before) {
      const digest = await readContent(source, (file) => own.copies.keep(file, at < MOST_DURABLE));
      if (before.hash && !hasSameContent(before, { ...before, ...digest })) throw changedSince([step.path], runs);
      Object.assign(before, digest);
    }
    if (after?.hash) own.copies.takeFrom(sources.others, after.hash);
  }
}

/** The journal names each step before it is made. After a failure, those that were made are taken back. */
async function walk(own: StoredRun, sources: Sources): Promise<string[]> {
  const incomplete: string[] = [];
  let { steps, at } = own.progress;
  let unfinished = steps.slice(0, at).findLastIndex(isMove) + 1;
  try {
    for (const step of steps.slice(at)) {
      if (isMove(step)) {
        finishFolders(steps.slice(unfinished, at));
        unfinished = at;
      }
      if (!(await apply(step, sources))) incomplete.push(step.path);
      own.append({ at: ++at }, false);
    }
  } catch (error) {
    const failed = shownPath(steps[at]?.path ?? "");
    while (at-- > 0) {
      own.append({ at }, false);
      await apply(inverseOf(steps[at] as Change), sources);
    }
    own.append({ at });
    throw new AgentError("input", `Nothing was undone: ${failed} cannot be written: ${systemReason(error)}.`);
  }
  finishFolders(steps.slice(unfinished));
  return incomplete;
}

function begin({ runs: [{ id, header }, ...others], folder }: Undo): StoredRun {
  const alsoUndoes = others.length > 0 ? others.map(({ id }) => id) : undefined;
  return StoredRun.begin({ folder, prompt: `undo ${id}`, undoes: id, alsoUndoes, secrets: header.secrets });
}

/** Gives the run that takes the undo back, and the paths whose owner or attributes could not be put back. */
export async function restore(undo: Undo): Promise<{ id: string; incomplete: string[] }> {
  const { runs, plan, killed, made } = undo;
  let own = killed;
  try {
    own ??= begin(undo);
    const sources = { own: own.copies, others: runs.map(({ copies }) => copies) };
    await secure(own, undo, sources);
    if (killed) for (const folder of new Set(plan.steps.map(({ path }) => dirname(path)))) removeDrafts(folder);
    own.append({ steps: [...made, ...plan.steps], at: made.length });
    const incomplete = await walk(own, sources);
    // Each would count as one more name of the user's file.
    for (const step of own.progress.steps)
      for (const copies of sources.others)
        if (!isMove(step) && copies.has(step.after?.hardLink)) rmSync(copies.pathOf(step.after?.hardLink));
    own.append({ isDone: true });
    return { id: own.id, incomplete };
  } catch (error) {
    if (error instanceof AgentError || own?.changes.length) throw error;
    throw new AgentError(
      "input",
      `Nothing was undone, since no copy can be kept of what that would remove: ${systemReason(error)}.`,
    );
  } finally {
    own?.close();
  }
}
