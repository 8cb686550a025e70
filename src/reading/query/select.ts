// SQLite cannot be interrupted from JavaScript, so a model's statement runs in a process that can be ended.
import { devNull } from "node:os";
import { parseJson } from "../../base/json.ts";

export type Selection = { columns: string[]; rows: unknown[][]; isCut: boolean } | { error: string };

export const MOST_ROWS = 10_000;
const MOST_SECONDS = 10;
const MOST_CHARACTERS = 2 ** 24;
const WORKING_BYTES = 2 ** 28;

/** Only the first statement is compiled. Stdin has the statement as a line of JSON, and then the database. */
const PROGRAM = `
const input = await Bun.stdin.bytes(), end = input.indexOf(10);
const sql = JSON.parse(new TextDecoder().decode(input.subarray(0, end)));
try {
  const database = require("bun:sqlite").Database.deserialize(input.subarray(end + 1), { readonly: true });
  database.run("PRAGMA query_only = 1; PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = " + (input.length + ${WORKING_BYTES}));
  const statement = database.prepare("SELECT * FROM (" + sql + "\\n) LIMIT ${MOST_ROWS + 1}"), rows = statement.values();
  await Bun.write(Bun.stdout, JSON.stringify({ columns: statement.columnNames, rows: rows.slice(0, ${MOST_ROWS}), isCut: rows.length > ${MOST_ROWS} }));
} catch (error) {
  await Bun.write(Bun.stdout, JSON.stringify({ error: error.message }));
}`;

/** Runs one SELECT on a copy of the database. As a subquery it can neither write, nor attach a file, nor set a pragma. */
export async function select(database: Uint8Array, sql: string, signal: AbortSignal): Promise<Selection> {
  if (!/^(select|with)\b/i.test(sql)) return { error: "Only a SELECT can be run." };
  if (sql.replace(/'[^']*'|"[^"]*"/g, "").includes(";")) return { error: "Give one statement, not several." };
  const child = Bun.spawn([process.execPath, "--no-env-file", `--config=${devNull}`, "--eval", PROGRAM], {
    // The compiled executable is then Bun itself.
    env: { BUN_BE_BUN: "1", SystemRoot: process.env.SystemRoot },
    stdio: ["pipe", "pipe", "ignore"],
    timeout: MOST_SECONDS * 1000,
    maxBuffer: MOST_CHARACTERS,
    killSignal: "SIGKILL",
    signal,
  });
  async function feed(): Promise<void> {
    await child.stdin.write(`${JSON.stringify(sql)}\n`);
    await child.stdin.write(database);
    await child.stdin.end();
  }
  const [output] = await Promise.all([child.stdout.text(), feed().catch(() => {}), child.exited]);
  signal.throwIfAborted();
  return (parseJson(output) as Selection | undefined) ?? { error: `It took over ${MOST_SECONDS} s, or gave too much.` };
}
