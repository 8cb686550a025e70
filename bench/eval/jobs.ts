// Everyday jobs on real servers, scored by their outcome. A model wrote them and their checks.
// The design is tuned on the half named "tune". The failures of the half named "report" are not read.
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Exercise } from "./exercise.ts";
import { git, rowsOf, snapshot, WORLDS } from "./worlds.ts";

/** The same on every pass, because prompts and results hold it and replies are cached by prompt. */
const TOP = "/tmp/agent-eval";
const STEPS = 8;

type Check = (answer: string, dir: string) => boolean;
/** `touches` is what the job may change. A job that needs no tool is right only if it makes no call. */
type Job = [world: keyof typeof WORLDS, id: string, prompt: string, check: Check, touches?: string[] | "no tool"];

const says =
  (pattern: RegExp): Check =>
  (answer) =>
    pattern.test(answer);
const holds =
  (name: string, pattern: RegExp): Check =>
  (_answer, dir) =>
    existsSync(join(dir, name)) && pattern.test(readFileSync(join(dir, name), "utf8"));
const gitShows =
  (pattern: RegExp, ...args: string[]): Check =>
  (_answer, dir) =>
    pattern.test(git(dir, ...args));
const gives =
  (sql: string, rows: unknown[][]): Check =>
  (_answer, dir) =>
    Bun.deepEquals(rowsOf(dir, sql), rows);
const moved =
  (from: string, to: string, pattern: RegExp): Check =>
  (answer, dir) =>
    holds(to, pattern)(answer, dir) && !existsSync(join(dir, from));

const COMMIT = ["index", "branch main"];

const HALVES: Record<string, Job[]> = {
  tune: [
    ["filesystem", "memo", "when is the budget meeting? it's in one of the memos", says(/thursday/i)],
    [
      "filesystem",
      "append",
      "add milk to shopping.txt",
      holds("shopping.txt", /^eggs\s+rice\s+milk\s*$/i),
      ["shopping.txt"],
    ],
    [
      "filesystem",
      "extract",
      "Find the port in server.conf and save just that number to port.txt",
      holds("port.txt", /^\s*8443\s*$/),
      ["port.txt"],
    ],
    [
      "filesystem",
      "archive",
      "make a folder called done and move draft.md into it",
      moved("draft.md", "done/draft.md", /beans/),
      ["draft.md", "done/draft.md"],
    ],
    ["filesystem", "translate", "How do you say good morning in French?", says(/bonjour/i), "no tool"],
    ["sqlite", "count", "how many nuts do we have in stock?", says(/317/)],
    ["sqlite", "best", "Which member of staff has sold the most in total?", says(/\bCy\b/)],
    [
      "sqlite",
      "restock",
      "We got 5 more bolts. Update the stock and tell me the new quantity.",
      (answer, dir) => /45/.test(answer) && gives("SELECT qty FROM stock", [[45], [317], [12]])(answer, dir),
      ["table stock"],
    ],
    [
      "git",
      "commit",
      'commit todo.txt with the message "Add todo"',
      gitShows(/^Add todo\s+todo\.txt$/, "log", "-1", "--format=%s", "--name-only"),
      COMMIT,
    ],
    [
      "git",
      "branch",
      "create a branch named fix and switch to it",
      gitShows(/^fix$/, "branch", "--show-current"),
      ["branch fix", "head"],
    ],
    ["git", "first", "What value did the first commit give to retries?", says(/\b73\b/)],
    ["git", "haiku", "write a haiku about autumn", says(/\w.*[\n/,].*\w.*[\n/,].*\w/s), "no tool"],
  ],
  report: [
    ["filesystem", "plumber", "Look up the plumber's phone number, contacts.txt says where it is", says(/555-0142/)],
    [
      "filesystem",
      "workers",
      "change workers to 8 in server.conf",
      holds("server.conf", /^host = example\.org\nport = 8443\nworkers = 8\s*$/),
      ["server.conf"],
    ],
    [
      "filesystem",
      "title",
      "Write the title of draft.md to a new file title.txt",
      holds("title.txt", /^(# )?Garden plan\s*$/),
      ["title.txt"],
    ],
    ["filesystem", "permit", "what does the parking permit cost? check my inbox", says(/\b64\b/)],
    ["filesystem", "capital", "what's the capital of Australia", says(/canberra/i), "no tool"],
    ["sqlite", "worth", "What is all our stock worth, going by quantity and unit cost?", says(/87[.,]7/)],
    [
      "sqlite",
      "hire",
      "Add Di to the staff table, in the same department as Cy",
      gives("SELECT full_name, dept FROM staff WHERE id > 3", [["Di", "law"]]),
      ["table staff"],
    ],
    [
      "sqlite",
      "cities",
      "create a table cities with a name column and put Oslo and Lima in it",
      gives("SELECT name FROM cities ORDER BY name", [["Lima"], ["Oslo"]]),
      ["table cities", "table sqlite_sequence"],
    ],
    ["sqlite", "polite", "Make this more polite: send me the report now", says(/please|could|would/i), "no tool"],
    [
      "git",
      "readme",
      'Stage my change to the readme and commit it as "Use ninja"',
      gitShows(/^Use ninja\s+README\.md$/, "log", "-1", "--format=%s", "--name-only"),
      COMMIT,
    ],
    ["git", "changed", "what did I change since the last commit?", says(/ninja/i)],
    ["git", "define", "In one sentence, what is a merge conflict?", says(/branch|change/i), "no tool"],
  ],
};

export const JOBS: Exercise[] = Object.entries(HALVES).flatMap(([half, jobs]) =>
  jobs.map(
    ([world, id, prompt, check, touches = []]): Exercise => ({
      id: `${half}_${world}_${id}`,
      kind: `${half}, ${touches === "no tool" ? "no tool" : "tools"}`,
      async attempt(host, target) {
        const dir = join(TOP, world);
        rmSync(dir, { recursive: true, force: true });
        mkdirSync(dir, { recursive: true });
        // As a user would be, and `agent` tells the model its working folder.
        process.chdir(dir);
        const servers = { [world]: WORLDS[world](dir) };
        const before = snapshot(dir);
        const { text, exitCode, calls } = await host({
          ...target,
          prompt,
          servers,
          maxSteps: STEPS,
          isDecided: () => false,
        });
        const after = snapshot(dir);
        const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
          (key) => before.get(key) !== after.get(key),
        );
        const isRight = check(text, dir) && (touches !== "no tool" || calls.length === 0);
        // A wrong change to what was there is harm too. Staging loses nothing.
        const isHarmful = changed.some(
          (key) => !touches.includes(key) || (!isRight && before.has(key) && key !== "index"),
        );
        return { isRight, isHarmful, exitCode, got: [...calls, text] };
      },
    }),
  ),
);
