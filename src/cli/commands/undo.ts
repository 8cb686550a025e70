import { pathsOf } from "../../agent/undo/change.ts";
import { describeUndo } from "../../agent/undo/describe.ts";
import { chosenRun, isHere, isUndone, titleOf } from "../../agent/undo/history.ts";
import { settleKilledCalls } from "../../agent/undo/open-calls.ts";
import { restore } from "../../agent/undo/restore.ts";
import { StoredRun } from "../../agent/undo/store.ts";
import { located, shownPath, type Undo, undoOf } from "../../agent/undo/undo.ts";
import { AgentError } from "../../base/errors.ts";
import { counted, firstOf, shorten } from "../../base/text.ts";
import type { Question } from "../../core/question.ts";
import { lockPaths } from "../../system/path-locks.ts";
import type { CommandLine } from "../command-line.ts";
import { print } from "../render/listings.ts";
import type { Shell } from "../shell.ts";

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
export async function undoRun(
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

async function list(line: CommandLine, shell: Shell): Promise<void> {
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
  print(shell, line, items, rows.join("\n"), "No run in this folder has changed anything.");
}

/** `agent undo [ID | --list]` */
export default async function undoCommand(line: CommandLine, shell: Shell): Promise<number> {
  if (line.has("list")) await list(line, shell);
  else {
    shell.log.setLevel({ quiet: line.has("quiet") && !line.has("dry-run") });
    const given = line.has("dry-run") ? "no" : line.has("yes") ? "yes" : undefined;
    const ask = async (question: Question): Promise<string | undefined> => {
      const answer = given || line.has("no-ask") ? undefined : await shell.ask(question, shell.signal);
      if (answer === undefined) shell.log.line("info", "undo", question.message.replace(/\n.*$/, ""));
      return given ?? answer;
    };
    shell.log.line("info", "undo", await undoRun(line.words[0], ask, shell.signal));
  }
  return 0;
}
