import { describeSteps, isUndone, shownPath, stepsFor, undo } from "../../agent/undo/restore.ts";
import { StoredRun } from "../../agent/undo/store.ts";
import { AgentError } from "../../base/errors.ts";
import { counted, shorten } from "../../base/text.ts";
import type { Question } from "../../core/question.ts";
import type { CommandLine } from "../command-line.ts";
import { print } from "../render/listings.ts";
import type { Shell } from "../shell.ts";

const isHere = ({ header }: StoredRun): boolean => header.folder === process.cwd();

const titleOf = ({ id, header: { time, prompt } }: StoredRun): string =>
  `${id}  ${new Date(time).toLocaleString("sv").slice(0, 16)}  ${shorten(prompt.replace(/\s+/g, " "), 60)}`;

function chosenRun(id?: string): StoredRun {
  const all = StoredRun.all();
  // A run that was ended before its call did anything is passed over.
  const hasChanged = (run: StoredRun): boolean =>
    run.changes.some(({ after }) => after !== undefined) || stepsFor(run).length > 0;
  const run = all.find((run) =>
    id ? run.id === id : isHere(run) && !run.header.undoes && !isUndone(run, all) && hasChanged(run),
  );
  if (!run) {
    const cause = id
      ? `No run has the id ${id}. A prompt that starts with that word goes after -p.`
      : "No run in this folder has changes to undo.";
    throw new AgentError("usage", `${cause} agent undo --list shows the runs.`);
  }
  if (isUndone(run, all)) throw new AgentError("usage", `Run ${run.id} is already undone.`);
  return run;
}

/** Shows what a run did, and takes it back if `ask` gives yes. Gives what has come of it. */
export async function undoRun(
  id: string | undefined,
  ask: (question: Question) => Promise<string | undefined>,
): Promise<string> {
  const run = chosenRun(id);
  const steps = stepsFor(run);
  const done = (await describeSteps(run, steps)) || "Its files are already as they were before it.";
  const answer = await ask({ message: `Run ${titleOf(run)}\n${done}\nUndo it?`, choices: ["yes", "no"] });
  if (answer === undefined)
    throw new AgentError("needs_approval", "An undo needs approval, and there is no terminal to ask on. Add --yes.");
  if (answer !== "yes") return "Nothing was undone.";
  return `Run ${run.id} is undone, in ${counted(steps.length, "place")}. To take that back: agent undo ${undo(run).id}`;
}

function list(line: CommandLine, shell: Shell): void {
  const all = StoredRun.all();
  const runs = all.filter((run) => isHere(run) && run.changes.length > 0);
  const items = runs.map((run) => {
    const { time, prompt, undoes } = run.header;
    return {
      id: run.id,
      time,
      prompt,
      undoes,
      isUndone: isUndone(run, all),
      paths: run.changes.map(({ path }) => path),
    };
  });
  const rows = items.map(
    ({ isUndone, paths }, at) =>
      `${titleOf(runs[at] as StoredRun)}  (${shorten(paths.map(shownPath).join(", "), 80)})${isUndone ? "  undone" : ""}`,
  );
  print(shell, line, items, rows.join("\n"), "No run in this folder has changed a file.");
}

/** `agent undo [ID | --list]` */
export default async function undoCommand(line: CommandLine, shell: Shell): Promise<number> {
  if (line.has("list")) list(line, shell);
  else {
    shell.log.setLevel({ quiet: line.has("quiet") });
    const outcome = await undoRun(line.words[0], async (question) => {
      const answer = line.has("yes") || line.has("no-ask") ? undefined : await shell.ask(question, shell.signal);
      if (answer === undefined) shell.log.line("info", "undo", question.message.replace(/\n.*$/, ""));
      return line.has("yes") ? "yes" : answer;
    });
    shell.log.line("info", "undo", outcome);
  }
  return 0;
}
