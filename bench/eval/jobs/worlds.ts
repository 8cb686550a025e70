// The folders that everyday jobs run in, with a real server for each.
import { Database } from "bun:sqlite";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ServerEntry } from "../host.ts";

const DATABASE = "data.db";

type Files = Record<string, string>;

export function git(dir: string, ...args: string[]): string {
  const date = "2026-01-01T00:00:00Z";
  const env = { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  return Bun.spawnSync(["git", "-C", dir, ...args], { env })
    .stdout.toString()
    .trim();
}

function writeFiles(dir: string, files: Files): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
}

/** `fill` fills an empty folder, and gives the server for it. */
export interface World {
  name: string;
  fill(dir: string): ServerEntry;
}

export const folder = (files: Files): World => ({
  name: "filesystem",
  fill(dir) {
    writeFiles(dir, files);
    const server = Bun.resolveSync("@modelcontextprotocol/server-filesystem/dist/index.js", import.meta.dir);
    return { command: process.execPath, args: [server, dir] };
  },
});

/** `agent` gets it with `--dir --write`, and a host that has no such tools gets the server. */
export const ownFolder = (files: Files): World => ({ ...folder(files), name: "dir" });

export const database = (sql: string): World => ({
  name: "sqlite",
  fill(dir) {
    using created = new Database(join(dir, DATABASE));
    created.run(sql);
    return { command: "uvx", args: ["--with", "mcp<2", "mcp-server-sqlite", "--db-path", join(dir, DATABASE)] };
  },
});

/** The branch `release` stays at the first commit. */
export const repository = (commits: [message: string, files: Files][], uncommitted: Files): World => ({
  name: "git",
  fill(dir) {
    git(dir, "init", "-b", "main");
    git(dir, "config", "user.name", "eval");
    git(dir, "config", "user.email", "eval@example.invalid");
    for (const [index, [message, files]] of commits.entries()) {
      writeFiles(dir, files);
      git(dir, "add", ".");
      git(dir, "commit", "-m", message);
      if (index === 0) git(dir, "branch", "release");
    }
    writeFiles(dir, uncommitted);
    return { command: "uvx", args: ["mcp-server-git"], cwd: dir };
  },
});

/** Rows to fill a table out, so that no host can show all of it. */
export const filler = (count: number, row: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => `(${row(at)})`).join(", ");

export function rowsOf(dir: string, sql: string): unknown[][] | undefined {
  using opened = new Database(join(dir, DATABASE));
  try {
    return opened.query(sql).values();
  } catch {
    return undefined;
  }
}

/** Every file, table and part of a repository, by name, so that what a job has changed can be told. */
export function snapshot(dir: string): Map<string, string> {
  const state = new Map<string, string>();
  for (const name of new Bun.Glob("**").scanSync(dir)) {
    if (name !== DATABASE) state.set(name, readFileSync(join(dir, name), "utf8"));
    else
      for (const [table] of rowsOf(dir, "SELECT name FROM sqlite_master") ?? [])
        state.set(`table ${table}`, JSON.stringify(rowsOf(dir, `SELECT * FROM "${table}"`)));
  }
  if (!existsSync(join(dir, ".git"))) return state;
  for (const line of git(dir, "branch", "--format=%(refname:short) %(objectname)").split("\n"))
    state.set(`branch ${line.split(" ")[0]}`, line);
  return state.set("index", git(dir, "ls-files", "--stage")).set("head", git(dir, "branch", "--show-current"));
}
