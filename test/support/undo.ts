import { Database } from "bun:sqlite";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { metadataOf } from "../../plugins/lib/disk/metadata.ts";
import { parseLines } from "./sandbox.ts";

export const storeOf = (box) => join(box.home, ".local/state/agent/undo");
export const undo = (box, ...words) => box.run(["undo", "--yes", ...words]);
export const listed = async (box, options) => parseLines((await box.run(["undo", "--list", "--json"], options)).stdout);

export const sqliteServer = (...args) => ({
  command: process.execPath,
  args: [join(import.meta.dir, "sqlite-server.ts"), ...args],
});

/** Source text for `configure`: the shell tool, and a person who allows each command. */
export const APPROVED_SHELL =
  '(await import("pipe-agent/plugins")).shell(), { name: "person", confirmToolCall: () => "allow" }';

export function rowsOf(path) {
  // With no log, it is read as it is, so that looking at it leaves nothing behind.
  const hasLog = existsSync(`${path}-wal`) || existsSync(`${path}-journal`);
  using database = new Database(
    hasLog ? path : `${pathToFileURL(path)}?immutable=1`,
    hasLog ? { readwrite: true } : 0x41,
  );
  database.run("PRAGMA busy_timeout = 5000");
  return database.query("SELECT rowid, * FROM t").values();
}

/** A database counts by its rows, since SQLite's backup changes the counters in its header. */
function contentOf(path) {
  const bytes = readFileSync(path);
  return bytes.toString("latin1", 0, 15) === "SQLite format 3"
    ? JSON.stringify(rowsOf(path))
    : bytes.toString("base64");
}

/** No link is followed. */
function* pathsBelow(folder) {
  for (const entry of existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []) {
    if (/-(wal|shm|journal)$/.test(entry.name)) continue;
    yield join(folder, entry.name);
    if (entry.isDirectory()) yield* pathsBelow(join(folder, entry.name));
  }
}

/** Every entry below a folder, with its owner, mode, attributes, content and other names. */
export function treeOf(folder) {
  const paths = [...pathsBelow(folder)].sort();
  const names = Map.groupBy(paths, (path) => lstatSync(path).ino);
  const entries = paths.map((path) => {
    const stats = lstatSync(path);
    const { mode, uid, gid, attributes } = metadataOf(path, stats);
    const content = stats.isFile() ? contentOf(path) : stats.isSymbolicLink() ? `-> ${readlinkSync(path)}` : "/";
    const links = names.get(stats.ino).map((name) => name.slice(folder.length));
    return [path.slice(folder.length + 1), `${mode} ${uid}:${gid} ${JSON.stringify(attributes)} ${links} ${content}`];
  });
  return Object.fromEntries(entries);
}

/** The contents of all the small files below some folders, but for what a kill has left half written. */
export const contentsIn = (...folders) =>
  new Set(
    folders
      .flatMap((folder) => [...pathsBelow(folder)])
      .filter(
        (path) =>
          lstatSync(path).isFile() && lstatSync(path).size < 2 ** 20 && !/agent-draft|\/part$|\/backup-/.test(path),
      )
      .map(contentOf),
  );

/** Puts a run of another folder into the store, with a copy of this size that takes no room on the disk. */
export function storeLargeRun(box, id, bytes) {
  const folder = `../home/.local/state/agent/undo/${id}`;
  const header = { v: 2, time: new Date().toISOString(), folder: box.top, prompt: "large" };
  const change = { path: join(box.top, id), before: { kind: "file", hash: "large" }, after: null, time: 1 };
  const line = { call: "1", tool: "files/delete_file", time: 1, changes: [change] };
  box.write(`${folder}/journal.jsonl`, `${JSON.stringify(header)}\n${JSON.stringify(line)}\n`);
  truncateSync(box.write(`${folder}/large`, ""), bytes);
}
