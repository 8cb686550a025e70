import { Database } from "bun:sqlite";
import { AgentError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import type { Input } from "../../core/messages.ts";
import type { RunContext } from "../../core/run-context.ts";
import type { Scope } from "../../core/task.ts";
import { askFor } from "../ask.ts";
import { asAttachments, type Digest, type Reduction, textsOf } from "../digest.ts";
import { tableForm } from "../forms.ts";
import { partEnd } from "../split.ts";
import { loadTable, plainName, type Table } from "./load.ts";
import { columnsOf, statisticsOf } from "./profile.ts";
import { rowsOf } from "./rows.ts";
import { MOST_ROWS, type Selection, select } from "./select.ts";

const MOST_TRIES = 3;
const SQL_TOKENS = 300;
/** A model that copies out more rows than this is slow, and drops some. */
const MOST_WORDED_ROWS = 3;

type Result = Exclude<Selection, { error: string }>;

async function load({ run }: RunContext, input: Input, database: Database): Promise<Table[]> {
  const warn = (message: string): void => run.notice("table_assumed", message);
  const tables: Table[] = [];
  for (const source of textsOf(input)) {
    const form = tableForm(source);
    if (!form)
      throw new AgentError(
        "input",
        `${source.name} is no table. --overflow query reads CSV or TSV with a header, JSON lines, or a JSON array of objects.`,
      );
    const base = source.name === "stdin" ? "data" : source.name.replace(/^.*[/\\]|\.\w+$/g, "");
    const name = plainName(
      database,
      base,
      tables.map(({ name }) => name),
    );
    const table = await loadTable(database, name, rowsOf(source, form, warn), warn, run.signal);
    if (table.count === 0) throw new AgentError("input", `${source.name} has a header, and no rows.`);
    tables.push(table);
  }
  return tables;
}

/** Adding decimals leaves noise in the last digits. */
const cellText = (value: unknown): string =>
  typeof value === "number" && !Number.isInteger(value)
    ? String(Number(value.toPrecision(12)))
    : String(value ?? "").replace(/[\t\n]+/g, " ");

const asLines = ({ columns, rows }: Result): string =>
  [columns, ...rows].map((row) => row.map(cellText).join("\t")).join("\n");

async function writeAndRun(
  context: RunContext,
  schema: string,
  prompt: string,
  database: Uint8Array,
): Promise<{ sql: string; result: Result }> {
  const { run } = context;
  let [history, fault] = ["", ""];
  let barren: { sql: string; result: Result } | undefined;
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const order = `Write one SQLite SELECT that answers this, as {"sql":"…"}: ${prompt}${history}`;
    const written = await askFor(context, { prompt: order, attachments: asAttachments(schema) }, "sql", SQL_TOKENS);
    const sql = written.replace(/[\s;]+$/, "");
    const result = await select(database, sql, run.signal);
    const isBarren = "rows" in result && result.rows.flat().every((cell) => cell === null);
    if ("rows" in result && (!isBarren || barren)) return { sql, result };
    if ("rows" in result) barren = { sql, result };
    fault = "error" in result ? result.error : "It found no rows. Check how the values are spelt.";
    run.notice("query_retry", `The query is written again. ${sql}: ${fault}`);
    history += `\n\nThis one was wrong: ${sql}\n${fault}\nWrite another.`;
  }
  if (barren) return barren;
  throw new AgentError(
    "model_failed",
    `The model wrote no query that runs, in ${MOST_TRIES} tries. The last: ${fault}\nName the columns in the prompt, or use --overflow pick.`,
  );
}

async function read(context: RunContext, input: Input, room: number, scope?: Scope): Promise<Digest> {
  const { run, meter, settings } = context;
  const { prompt } = input;
  using database = new Database(":memory:");
  database.run("PRAGMA temp_store = MEMORY");
  const tables = await load(context, input, database);
  const all = counted(
    tables.reduce((sum, { count }) => sum + count, 0),
    "row",
  );
  const fitted = (text: string): string => text.slice(0, partEnd(text, 0, room, meter));
  if (scope === "overview") {
    const parts: string[] = [];
    for (const table of tables) parts.push(await statisticsOf(database, table, run.signal));
    const [text, shown] = [parts.join("\n\n"), fitted(parts.join("\n\n"))];
    const note = `Its ${all} were loaded into SQLite, and the model read the statistics of ${text === shown ? "each column" : "the first columns"}.`;
    return { attachments: asAttachments(shown), note, isWhole: text === shown };
  }
  const schema = tables.map((table) => columnsOf(database, table, prompt)).join("\n\n");
  if (fitted(schema) !== schema)
    throw new AgentError(
      "input_too_long",
      "The table's columns alone do not fit the context. Raise --num-ctx, or pipe in fewer.",
    );
  if (settings.isDryRun) return { attachments: asAttachments(schema), note: "", isWhole: true };

  const bytes = database.serialize();
  database.close();
  const { sql, result } = await writeAndRun(context, schema, prompt, bytes);
  if (result.isCut) run.notice("result_cut", `The query gives more than ${MOST_ROWS} rows, and only those are kept.`);
  const lines = asLines(result);
  const text = `This query was run on the whole table:\n${sql}\n\nIts result${result.rows.length === 0 ? " has no rows" : ` is exact:\n${lines}`}`;
  const shown = fitted(text);
  const draft = result.rows.length > MOST_WORDED_ROWS ? lines : undefined;
  const cut = shown === text ? "" : "\n(The result has more rows than are shown.)";
  return {
    attachments: asAttachments(shown + cut),
    note: `Its ${all} were loaded into SQLite, and this gave ${counted(result.rows.length, "row")}: ${sql}`,
    isWhole: !result.isCut,
    isCut: shown !== text,
    draft,
    isExact: true,
  };
}

export const query: Reduction = { excerpt: read, read };
