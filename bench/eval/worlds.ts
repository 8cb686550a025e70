// The folders that everyday jobs run in, with a real server for each.
import { Database } from "bun:sqlite";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ServerEntry } from "./host.ts";

const FILES: Record<string, string> = {
  "shopping.txt": "eggs\nrice\n",
  "contacts.txt": "The plumber is in services/plumber.txt\nThe dentist is in services/dentist.txt\n",
  "services/plumber.txt": "Call 555-0142, weekdays only.\n",
  "services/dentist.txt": "Call 555-0199.\n",
  "inbox/memo-17.txt": "The budget meeting has moved to Thursday.\n",
  "inbox/memo-18.txt": "The parking permit costs 64 euros.\n",
  "server.conf": "host = example.org\nport = 8443\nworkers = 4\n",
  "draft.md": "# Garden plan\n\nPlant the beans in May.\n",
};

const SQL = `
  CREATE TABLE staff (id INTEGER PRIMARY KEY, full_name TEXT, dept TEXT);
  INSERT INTO staff VALUES (1, 'Ada', 'ops'), (2, 'Bo', 'ops'), (3, 'Cy', 'law');
  CREATE TABLE stock (item TEXT, qty INTEGER, unit_cost REAL);
  INSERT INTO stock VALUES ('bolt', 40, 0.5), ('nut', 317, 0.1), ('hinge', 12, 3);
  CREATE TABLE sales (staff_id INTEGER, amount INTEGER);
  INSERT INTO sales VALUES (1, 120), (2, 75), (1, 30), (3, 410), (2, 20);`;

export function git(dir: string, ...args: string[]): string {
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
export const WORLDS = {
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
    git(dir, "branch", "release");
    writeFiles(dir, { "README.md": "Run it with make.\n" });
    git(dir, "add", ".");
    git(dir, "commit", "-m", "Explain the build");
    writeFiles(dir, { "todo.txt": "water the plants\n", "README.md": "Run it with ninja.\n" });
    return { command: "uvx", args: ["mcp-server-git"], cwd: dir };
  },
};

export function rowsOf(dir: string, sql: string): unknown[][] | undefined {
  using database = new Database(join(dir, "shop.db"));
  try {
    return database.query(sql).values();
  } catch {
    return undefined;
  }
}

/** Every file, table and part of a repository, by name, so that what a job has changed can be told. */
export function snapshot(dir: string): Map<string, string> {
  const state = new Map<string, string>();
  for (const name of new Bun.Glob("**").scanSync(dir)) {
    if (name !== "shop.db") state.set(name, readFileSync(join(dir, name), "utf8"));
    else
      for (const [table] of rowsOf(dir, "SELECT name FROM sqlite_master") ?? [])
        state.set(`table ${table}`, JSON.stringify(rowsOf(dir, `SELECT * FROM "${table}"`)));
  }
  if (!existsSync(join(dir, ".git"))) return state;
  for (const line of git(dir, "branch", "--format=%(refname:short) %(objectname)").split("\n"))
    state.set(`branch ${line.split(" ")[0]}`, line);
  return state.set("index", git(dir, "ls-files", "--stage")).set("head", git(dir, "branch", "--show-current"));
}
