import {
  AgentError,
  type CommandContext,
  type CommandInput,
  counted,
  firstOf,
  type Question,
  shorten,
} from "#plugin-api";
import { lockPaths } from "../lib/disk/path-locks.ts";
import { pathsOf } from "./change.ts";
import { describeUndo } from "./describe.ts";
import { chosenRun, isHere, isUndone, titleOf } from "./history.ts";
import { settleKilledCalls } from "./open-calls.ts";
import { restore } from "./restore.ts";
import { StoredRun } from "./store.ts";
import { located, shownPath, type Undo, undoOf } from "./undo.ts";

const MOST_NAMED = 5;

async function storedRuns(): Promise<StoredRun[]> {
  await settleKilledCalls();
  return StoredRun.all();
}

/** Its runs stay locked, so that no new run prunes them and no other undo takes them. */
async function prepare(id: string | undefined, locks: DisposableStack): Promise<Undo> {
  function hold(run: StoredRun): void {
    if (!run.lock())
      throw new AgentError(
        "unfinished",
        `Run ${run.id}, or an undo of it, is still going on. Try again when it has ended.`,
      );
    locks.defer(() => run.unlock());
  }
  const all = await storedRuns();
  const run = chosenRun(id, all);
  hold(run);
  const undo = await undoOf(run, all);
  undo.runs.slice(1).forEach(hold);
  return undo;
}

async function summaryOf(undo: Undo): Promise<string> {
  const [run, ...others] = undo.runs;
  return [
    `Run ${titleOf(run)}`,
    ...others.map((other) => `This run changed the same files in turn with it, and goes too: ${titleOf(other)}`),
    await describeUndo(undo),
    ...undo.runs.flatMap(({ gaps }) => gaps).map((gap) => `This stays: ${gap}`),
  ].join("\n");
}

/** Shows what a run did, and takes it back if `ask` gives yes. Gives what has come of it. */
async function undoRun(
  id: string | undefined,
  ask: (question: Question) => Promise<string | undefined>,
  signal: AbortSignal,
): Promise<string> {
  using asking = new DisposableStack();
  const shown = await prepare(id, asking);
  const answer = await ask({ message: `${await summaryOf(shown)}\nUndo it?`, choices: ["yes", "no"] });
  if (answer === undefined)
    throw new AgentError("needs_approval", "An undo needs approval, and there is no terminal to ask on. Add --yes.");
  if (answer !== "yes") return "Nothing was undone.";

  using locks = new DisposableStack();
  locks.use(await lockPaths(shown.plan.steps.flatMap(pathsOf), signal));
  asking.dispose();
  // The files may have changed while the question waited.
  const undo = await prepare(shown.runs[0].id, locks);
  const { id: own, incomplete } = await restore(undo);
  const extent = undo.runs.every(({ gaps }) => gaps.length === 0) ? "is undone" : "is undone as far as it can be";
  const unset = firstOf(incomplete.map(shownPath), MOST_NAMED);
  return [
    `Run ${undo.runs[0].id} ${extent}, in ${counted(undo.plan.steps.length, "place")}.`,
    ...(unset ? [`You lack the right to put back the owner or the attributes of ${unset}.`] : []),
    `To take that back: agent undo ${own}`,
  ].join(" ");
}

async function list({ print, notice }: CommandContext): Promise<void> {
  const all = await storedRuns();
  const runs = all.filter(isHere);
  const items = runs.map((run) => {
    const { time, prompt, undoes } = run.header;
    const paths = [...new Set(located(run, run.changes).flatMap(pathsOf))];
    return {
      id: run.id,
      time,
      prompt,
      undoes,
      isUndone: isUndone(run, all),
      status: run.status,
      reasons: run.gaps,
      paths,
    };
  });
  const rows = items.map(({ isUndone, status, reasons, paths }, at) => {
    const files = paths.length > 0 ? `  (${shorten(paths.slice(0, 80).map(shownPath).join(", "), 80)})` : "";
    const state = !isUndone ? status : reasons.length > 0 ? "partly undone" : "undone";
    return [`${titleOf(runs[at] as StoredRun)}${files}  ${state}`, ...reasons].join("\n  ");
  });
  for (const [at, row] of rows.entries()) print(row, items[at]);
  if (rows.length === 0) notice("No run in this folder has changed anything.");
}

/** `agent undo [ID | --list]` */
export async function runUndo({ words: [id], flags }: CommandInput, ctx: CommandContext): Promise<void> {
  if (flags.list) return list(ctx);
  const given = flags["dry-run"] ? "no" : flags.yes ? "yes" : undefined;
  const ask = async (question: Question): Promise<string | undefined> => {
    const answer = given ? undefined : await ctx.ask(question);
    if (answer === undefined) ctx.notice(question.message.replace(/\n.*$/, ""));
    return given ?? answer;
  };
  ctx.notice(await undoRun(id, ask, ctx.signal));
}
