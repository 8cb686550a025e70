import { Database } from "bun:sqlite";
import { AgentError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import type { Input } from "../../core/messages.ts";
import type { RunContext } from "../../core/run-context.ts";
import type { Scope } from "../../core/task.ts";
import { asAttachments, type Digest, type Reduction, textsOf } from "../digest.ts";
import { isLog, tableForm } from "../forms.ts";
import { partEnd } from "../split.ts";
import { TABLE_LESSON } from "./examples.ts";
import { foldCase } from "./functions.ts";
import { loadTable, notesOn, plainName, type Table } from "./load.ts";
import { describeTable, holdsProse, statisticsOf } from "./profile.ts";
import { rowsOf } from "./rows.ts";
import { digestOf, writeQuery } from "./write.ts";

export async function loadTables(
  database: Database,
  input: Input,
  warn: (message: string) => void,
  signal: AbortSignal,
): Promise<Table[]> {
  const tables: Table[] = [];
  const taken = new Set<string>();
  for (const source of textsOf(input)) {
    const form = tableForm(source, true);
    if (!form)
      throw new AgentError(
        "input",
        `${source.name} is no table. --overflow query reads CSV, TSV, what a database shell prints, JSON lines, a list in JSON, or a log.`,
      );
    const base =
      source.sheet ?? (source.name === "stdin" ? "data" : source.name.replace(/^.*[/\\]|\.\w+(\.gz)?$/g, ""));
    for (const rows of rowsOf(source, form, warn)) {
      const table = await loadTable(database, plainName(database, rows.name ?? base, taken), rows, warn, signal);
      if (table.count > 0) tables.push(table);
      else if (source.sheet) warn(`Left out, since it has no rows below its first: ${source.name}.`);
      else throw new AgentError("input", `${source.name} has a header, and no rows.`);
    }
  }
  if (tables.length === 0) throw new AgentError("input", "No sheet has rows below its first.");
  return tables;
}

async function read(context: RunContext, input: Input, room: number, scope?: Scope): Promise<Digest> {
  const { run, meter, settings } = context;
  const { prompt } = input;
  if (textsOf(input).every(isLog)) return (await import("../fold/query.ts")).queryLog(context, input, room);
  const warn = (message: string): void => run.notice("table_assumed", message);
  using database = new Database(":memory:");
  database.run("PRAGMA temp_store = MEMORY");
  const tables = await loadTables(database, input, warn, run.signal);
  const columns = tables.flatMap((table) => table.columns);
  const loaded = `Its ${counted(
    tables.reduce((sum, { count }) => sum + count, 0),
    "row",
  )} were loaded into SQLite`;
  const fitted = (text: string): string => text.slice(0, partEnd(text, 0, room, meter));
  if (scope === "overview") {
    const parts: string[] = [];
    for (const table of tables) parts.push(await statisticsOf(database, table, run.signal));
    for (const note of columns.flatMap(notesOn)) warn(note);
    const [text, shown] = [parts.join("\n\n"), fitted(parts.join("\n\n"))];
    const note = `${loaded}, and the model read the statistics of ${text === shown ? "each column" : "the first columns"}.`;
    return { attachments: asAttachments(shown), note, isWhole: text === shown };
  }
  const description = [undefined, 1]
    .map((examples) => tables.map((table) => describeTable(database, table, prompt, examples)).join("\n\n"))
    .find((text) => fitted(text) === text);
  if (!description)
    throw new AgentError(
      "input_too_long",
      "The table's columns alone do not fit the context. Raise --num-ctx, or pipe in fewer.",
    );
  if (settings.isDryRun) return { attachments: asAttachments(description), note: "", isWhole: true };

  const prose = columns.filter((column) => holdsProse(database, column));
  const store = { tables, bytes: database.serialize() };
  database.close();
  const query = await writeQuery(
    context,
    { lesson: TABLE_LESSON, description, columnNames: columns.map(({ name }) => name), storeFor: () => store },
    prompt,
    room,
  );
  // Which reviews are unkind is for a reader to say. Only words that the prompt gives, and that are there, can be counted.
  const guessed = query.sought.find(
    (sought) =>
      prose.includes(sought.column) &&
      (query.missing.includes(sought) || !foldCase(prompt).includes(foldCase(sought.text).replaceAll("%", ""))),
  );
  const digest = await digestOf(context, query, prompt, room, loaded);
  return guessed
    ? {
        ...digest,
        guess: `The query takes the words ${JSON.stringify(guessed.text)} in ${guessed.column.label} for what was asked.`,
      }
    : digest;
}

export const query: Reduction = { excerpt: read, read };
