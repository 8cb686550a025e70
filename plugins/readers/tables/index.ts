import { Database } from "bun:sqlite";
import { AgentError, type Context, counted, type Input, type ReadRequest, type ReadResult } from "#plugin-api";
import { isLog, tableForm, textsOf } from "../detect.ts";
import { TABLE_EXAMPLES } from "./examples.ts";
import { foldCase } from "./functions.ts";
import { loadTable, notesOn, plainName, type Table } from "./load.ts";
import { describeTable, holdsProse, statisticsOf } from "./profile.ts";
import { type Rows, rowsOf } from "./rows.ts";
import { storeOf } from "./run.ts";
import { orDecline, resultOf, unlessGuessed, writeQuery } from "./write.ts";

export async function loadTables(
  database: Database,
  input: Input,
  warn: (message: string) => void,
  signal: AbortSignal,
): Promise<(Table & Pick<Rows, "beside">)[]> {
  const tables: (Table & Pick<Rows, "beside">)[] = [];
  const taken = new Set<string>();
  for (const source of textsOf(input)) {
    const form = tableForm(source, true);
    if (!form)
      throw new AgentError(
        "input",
        `${source.name} is no table. --overflow query reads CSV, TSV, what a database shell prints, JSON lines, a list in JSON, or a log.`,
      );
    const base =
      source.sheet ??
      (/^(stdin|the result)$/.test(source.name) ? "data" : source.name.replace(/^.*[/\\]|\.\w+(\.gz)?$/g, ""));
    const before = tables.length;
    for (const rows of rowsOf(source, form, warn)) {
      const table = await loadTable(database, plainName(database, rows.name ?? base, taken), rows, warn, signal, taken);
      if (table.count > 0) tables.push({ ...table, beside: rows.beside });
    }
    if (tables.length > before) tables.at(-1)?.notes.push(...(source.notes?.split("\n") ?? []));
    else if (source.sheet) warn(`Left out, since it has no rows below its first: ${source.name}.`);
    else throw new AgentError("input", `${source.name} has a header, and no rows.`);
  }
  if (tables.length === 0) throw new AgentError("input", "No sheet has rows below its first.");
  return tables;
}

async function read(ctx: Context, input: ReadRequest): Promise<ReadResult | undefined> {
  const { prompt, maxTokens: room, scope } = input;
  if (textsOf(input).every(isLog)) return (await import("../logs/query.ts")).queryLog(ctx, input);
  const warn = (message: string): void => ctx.notice(message, "table_assumed");
  using database = new Database(":memory:");
  database.run("PRAGMA temp_store = MEMORY");
  const tables = await loadTables(database, input, warn, ctx.signal);
  const columns = tables.flatMap((table) => table.columns);
  const loaded = `Its ${counted(
    tables.reduce((sum, { count }) => sum + count, 0),
    "row",
  )} were loaded into SQLite`;
  const fields = tables.flatMap(({ beside }) => beside ?? []).join(" ");
  const beside = fields ? [`Beside the rows, the input has: ${fields}`] : [];
  if (fields) warn(`Beside its rows, the input has ${fields}`);
  const fitted = (text: string): string => text.slice(0, ctx.endOfPiece(text, room));
  if (scope === "overview") {
    const parts = [...beside];
    for (const table of tables) parts.push(await statisticsOf(database, table, ctx.signal));
    for (const note of columns.flatMap(notesOn)) warn(note);
    const [text, shown] = [parts.join("\n\n"), fitted(parts.join("\n\n"))];
    const note = `${loaded}, and the model read the statistics of ${text === shown ? "each column" : "the first columns"}.`;
    return { text: shown, note, isWhole: text === shown };
  }
  const description = [undefined, 1]
    .map((examples) =>
      [...tables.map((table) => describeTable(database, table, prompt, examples)), ...beside].join("\n\n"),
    )
    .find((text) => fitted(text) === text);
  if (!description)
    throw new AgentError(
      "input_too_long",
      "The table's columns alone do not fit the context. Raise --num-ctx, or pipe in fewer.",
    );
  if (input.purpose === "estimate") return { text: description, note: `${loaded}.`, isWhole: true };

  const prose = columns.filter((column) => holdsProse(database, column));
  const store = storeOf(database, tables);
  database.close();
  const query = await writeQuery(
    ctx,
    { fewShot: TABLE_EXAMPLES, description, columnNames: columns.map(({ name }) => name), storeFor: () => store },
    prompt,
    room,
  );
  // Which reviews are unkind is for a reader to say. Only words that the prompt gives, and that are there, can be counted.
  const guessed = query.sought.find(
    (sought) =>
      prose.includes(sought.column) &&
      (query.missing.includes(sought) || !foldCase(prompt).includes(foldCase(sought.text).replaceAll("%", ""))),
  );
  const own = await resultOf(ctx, query, prompt, room - ctx.countTokens(beside.join()), loaded);
  const result = { ...own, text: [own.text, ...beside].join("\n\n") };
  if (input.mayDecline && scope === "fact" && query.rows.length === 0) return undefined;
  if (!guessed) return result;
  const guess = `The query takes the words ${JSON.stringify(guessed.text)} in ${guessed.column.label} for what was asked.`;
  return unlessGuessed(ctx, input, result, guess);
}

export const readTables = (request: ReadRequest, ctx: Context): Promise<ReadResult | undefined> =>
  orDecline(request, ctx, read(ctx, request));
