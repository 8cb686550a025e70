// SQLite cannot be interrupted from JavaScript, so a model's statement runs in a process that can be ended.
import { devNull } from "node:os";
import { parseJson } from "#plugin-api";
import { addFunctions, foldCase } from "./functions.ts";

/** An integer comes as its digits, so that none is lost. */
export type Cell = string | number | null;

export interface Selected {
  /** With the table and the column that it is a plain copy of. */
  columns: { name: string; table: string | null; column: string | null }[];
  rows: Cell[][];
}

export type Selection = Selected | { error: string };

export interface Request {
  sql: string;
  /** With 0 it is only checked. */
  mostRows: number;
}

const MOST_SECONDS = 10;
const MOST_CHARACTERS = 2 ** 24;
const CHUNK_BYTES = 2 ** 20;

/** Stdin has the requests as a line of JSON, and then the database. It may use nothing from outside itself. */
async function answerRequests(prepare: typeof addFunctions, fold: typeof foldCase): Promise<void> {
  const input = await Bun.stdin.bytes();
  const end = input.indexOf(10);
  const requests: Request[] = JSON.parse(new TextDecoder().decode(input.subarray(0, end)));
  const database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(":memory:");
  database.deserialize(input.subarray(end + 1));
  database.exec(
    `PRAGMA query_only = 1; PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = ${input.length + 2 ** 28}`,
  );
  prepare(database, fold);
  const selections = requests.map(({ sql, mostRows }): Selection => {
    try {
      const statement = database.prepare(sql);
      // What compiles as a subquery can neither write, nor attach a file, nor set a pragma.
      database.prepare(`SELECT * FROM (${sql}\n)`);
      statement.setReadBigInts(true);
      statement.setReturnArrays(true);
      const rows = (mostRows > 0 ? statement.iterate().take(mostRows).toArray() : []) as unknown as unknown[][];
      const cellOf = (value: unknown): Cell =>
        value === null || Number.isFinite(value) ? (value as Cell) : String(value);
      return { columns: statement.columns(), rows: rows.map((row) => row.map(cellOf)) };
    } catch (error) {
      return { error: (error as Error).message };
    }
  });
  await Bun.write(Bun.stdout, JSON.stringify(selections));
}

/** Runs each SELECT on a copy of the database. Only the first statement of a text is compiled. */
export async function select(database: Uint8Array, requests: Request[], signal: AbortSignal): Promise<Selection[]> {
  if (requests.length === 0) return [];
  const program = `await (${answerRequests})(${addFunctions}, ${foldCase})`;
  const child = Bun.spawn([process.execPath, "--no-env-file", `--config=${devNull}`, "--eval", program], {
    // The compiled executable is then Bun itself.
    env: { BUN_BE_BUN: "1", SystemRoot: process.env.SystemRoot },
    stdio: ["pipe", "pipe", "ignore"],
    timeout: MOST_SECONDS * 1000,
    maxBuffer: MOST_CHARACTERS,
    killSignal: "SIGKILL",
    signal,
  });
  async function feed(): Promise<void> {
    await child.stdin.write(`${JSON.stringify(requests)}\n`);
    // In one write, the pipe would keep a second copy of it.
    for (let at = 0; at < database.length; at += CHUNK_BYTES) {
      await child.stdin.write(database.subarray(at, at + CHUNK_BYTES));
      await child.stdin.flush();
    }
    await child.stdin.end();
  }
  const [output] = await Promise.all([child.stdout.text(), feed().catch(() => {}), child.exited]);
  signal.throwIfAborted();
  return (
    (parseJson(output) as Selection[] | undefined) ??
    requests.map(() => ({ error: `It took over ${MOST_SECONDS} s, or gave too much.` }))
  );
}
