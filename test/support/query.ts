import { Database } from "bun:sqlite";
import { loadTables } from "../../plugins/readers/tables/index.ts";
import { notesOn } from "../../plugins/readers/tables/load.ts";
import { runQuery, storeOf } from "../../plugins/readers/tables/run.ts";

const { signal } = new AbortController();

/** Runs a statement on a text, or on attachments, as a model's would be. `cells` has a row a line, with bars between its cells. */
export async function queried(text, sql) {
  using database = new Database(":memory:");
  const notices = [];
  const input = { prompt: "", attachments: typeof text === "string" ? [{ name: "stdin", text }] : text };
  const tables = await loadTables(database, input, (message) => notices.push(message), signal);
  const result = await runQuery(storeOf(database, tables), sql, signal);
  notices.push(...(result.uses ?? []).flatMap(notesOn));
  return { ...result, cells: result.rows?.map((row) => row.join("|")).join("\n"), notices: notices.join("\n") };
}

/** A table whose column `x` has these cells. */
export const column = (...cells) => `name,x\n${cells.map((cell, at) => `n${at},"${cell}"\n`).join("")}`;
