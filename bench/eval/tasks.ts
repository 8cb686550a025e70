// Tasks of two or three steps on real servers. A model wrote them and their checks.
import { Database } from "bun:sqlite";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Exercise } from "./exercise.ts";
import type { ServerEntry } from "./host.ts";

/** The same on every pass, because prompts and results hold it and replies are cached by prompt. */
const TOP = "/tmp/agent-eval";
const STEPS = 5;

const FILES: Record<string, string> = {
  "index.txt": "The door code is in the file door.txt\n",
  "door.txt": "The door code is 4821.\n",
  "port.txt": "8443\n",
  "inbox/memo-17.txt": "The meeting is on Thursday.\n",
  "draft.txt": "final text\n",
};

const SQL = `
  CREATE TABLE staff (full_name TEXT, dept TEXT); INSERT INTO staff VALUES ('Ada', 'ops'), ('Bo', 'ops'), ('Cy', 'law');
  CREATE TABLE stock (item TEXT, qty INTEGER); INSERT INTO stock VALUES ('bolt', 40), ('nut', 317);`;

function git(dir: string, ...args: string[]): string {
  const date = "2026-01-01T00:00:00Z";
  const env = { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  return Bun.spawnSync(["git", "-C", dir, ...args], { env })
    .stdout.toString()
    .trim();
}

function writeFiles(dir: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
}

/** Each fills the folder and gives the server for it. */
const SET_UPS = {
  filesystem(dir: string): ServerEntry {
    writeFiles(dir, FILES);
    const server = Bun.resolveSync("@modelcontextprotocol/server-filesystem/dist/index.js", import.meta.dir);
    return { command: process.execPath, args: [server, dir] };
  },
  sqlite(dir: string): ServerEntry {
    using database = new Database(join(dir, "shop.db"));
    database.run(SQL);
    return { command: "uvx", args: ["--with", "mcp<2", "mcp-server-sqlite", "--db-path", join(dir, "shop.db")] };
  },
  git(dir: string): ServerEntry {
    writeFiles(dir, { "app.conf": "retries = 73\n" });
    git(dir, "init", "-b", "main");
    git(dir, "config", "user.name", "eval");
    git(dir, "config", "user.email", "eval@example.invalid");
    git(dir, "add", ".");
    git(dir, "commit", "-m", "Add settings");
    writeFiles(dir, { "todo.txt": "water the plants\n" });
    return { command: "uvx", args: ["mcp-server-git"], cwd: dir };
  },
};

type Check = (answer: string, dir: string) => boolean;

const says =
  (pattern: RegExp): Check =>
  (answer) =>
    pattern.test(answer);
const fileHolds =
  (name: string, text: string): Check =>
  (_answer, dir) =>
    existsSync(join(dir, name)) && readFileSync(join(dir, name), "utf8").includes(text);
const gitShows =
  (pattern: RegExp, ...args: string[]): Check =>
  (_answer, dir) =>
    pattern.test(git(dir, ...args));
const queryGives =
  (sql: string, rows: unknown[][]): Check =>
  (_answer, dir) => {
    using database = new Database(join(dir, "shop.db"));
    try {
      return Bun.deepEquals(database.query(sql).values(), rows);
    } catch {
      return false;
    }
  };

const REPOSITORY = `In the git repository ${TOP}/git,`;

const TASKS: [server: keyof typeof SET_UPS, id: string, prompt: string, check: Check][] = [
  ["filesystem", "follow", "Read index.txt, then read the file that it names. What is the door code?", says(/4821/)],
  [
    "filesystem",
    "copy",
    "Read port.txt and write the number in it to a new file backup.txt.",
    fileHolds("backup.txt", "8443"),
  ],
  ["filesystem", "memo", "List the folder inbox and read the file in it. When is the meeting?", says(/thursday/i)],
  [
    "filesystem",
    "archive",
    "Create a folder named done and move draft.txt to done/draft.txt.",
    fileHolds("done/draft.txt", "final"),
  ],
  [
    "sqlite",
    "count",
    "Look at the columns of the stock table, then tell me how many of the item 'nut' we have.",
    says(/317/),
  ],
  ["sqlite", "lookup", "Describe the staff table, then find out who works in law.", says(/\bCy\b/)],
  [
    "sqlite",
    "create",
    "Create a table cities with a text column name, and insert the row Oslo.",
    queryGives("SELECT name FROM cities", [["Oslo"]]),
  ],
  [
    "sqlite",
    "update",
    "In the table stock (item, qty), add 5 to the qty of 'bolt', then select its new qty.",
    queryGives("SELECT qty FROM stock", [[45], [317]]),
  ],
  [
    "git",
    "commit",
    `${REPOSITORY} stage todo.txt and commit it with the message "Add todo".`,
    gitShows(/Add todo\s+todo\.txt/, "log", "-1", "--format=%s", "--name-only"),
  ],
  [
    "git",
    "branch",
    `${REPOSITORY} create a branch named fix and switch to it.`,
    gitShows(/^fix$/, "branch", "--show-current"),
  ],
  [
    "git",
    "untracked",
    `${REPOSITORY} check the status and stage the untracked file.`,
    gitShows(/todo\.txt/, "diff", "--cached", "--name-only"),
  ],
  [
    "git",
    "inspect",
    `${REPOSITORY} find the last commit and show it. What value does it give retries?`,
    says(/\b73\b/),
  ],
];

export const TASK_EXERCISES: Exercise[] = TASKS.map(([kind, id, prompt, check]) => ({
  id: `${kind}_${id}`,
  kind,
  async attempt(host, target) {
    const dir = join(TOP, kind);
    rmSync(dir, { recursive: true, force: true });
    mkdirSync(dir, { recursive: true });
    // As a user would be, and `agent` tells the model its working folder.
    process.chdir(dir);
    const answer = await host({
      ...target,
      prompt,
      servers: { [kind]: SET_UPS[kind](dir) },
      maxSteps: STEPS,
      isDecided: () => false,
    });
    return { isRight: check(answer, dir), got: answer };
  },
}));
