// Lists a database's tables with their columns, and some of their rows.
import { type Context, type Orientation, rank, shorten, type Tool } from "#plugin-api";
import { requiredOf } from "../../lib/local-files.ts";
import { tryCall } from "../../lib/reads.ts";
import { isGuided, joined, LONGEST_TEXT, listersOf, MOST_FOLLOWED, namesIn } from "../listing.ts";

const MOST_ROWS = 100;
const LONGEST_ROW = 100;
const SAMPLE_ROWS = 3;

/** A small model guesses how values are spelled, and then finds nothing or adds a double. */
async function firstRows(table: string, server: string, ctx: Context): Promise<string[]> {
  const reader = ctx.tools.find(
    (tool) =>
      tool.server === server &&
      tool.effect === "read" &&
      /^(query|sql)$/.test(requiredOf(tool).join()) &&
      /\b(SQL|SELECT)/.test(tool.description),
  );
  // A plain name needs no quotes, which differ from one database to the next.
  if (!reader || !isGuided(ctx) || !ctx.runsAtOnce(reader) || !/^[a-z_]\w*$/i.test(table)) return [];
  const rows = await tryCall(reader, { [requiredOf(reader).join()]: `SELECT * FROM ${table} LIMIT ${MOST_ROWS}` }, ctx);
  const text = (rows ?? "").replace(/\s+/g, " ").replace(/(?<=[{,] ?)(["'])\w+\1: ?/g, "");
  return [...text.matchAll(/\{ ?(.*?) ?\}(?=, ?\{| ?\])/g)].map(
    ([, values = ""]) => `(${shorten(values, LONGEST_ROW)})`,
  );
}

/** A few rows of each table, those with the prompt's words first. */
async function sampleRows(rows: Map<string, string[]>, prompt: string, { signal, need }: Context): Promise<string[]> {
  const lines: string[] = [];
  for (const [table, all] of rows) {
    const best = (await rank(all, (row) => row, prompt.replace(/\b\d+\b/g, ""), signal)).slice(0, SAMPLE_ROWS);
    if (best.length > 0) lines.push(`${table} has rows such as ${best.map(({ item }) => item).join(", ")}`);
  }
  const advice =
    need === "change"
      ? "UPDATE changes a row that is there. INSERT is only for a new one, and leaves out the id."
      : "There may be more rows, so let a query find, count and add them.";
  return lines.length > 0 ? [[...lines, advice].join("\n")] : [];
}

export async function orient(server: string, ctx: Context): Promise<Orientation> {
  const tools = listersOf(server, ctx);
  const lister = tools.find(({ tool }) => tool === "list_tables");
  const describer = tools.find(({ tool }) => tool === "describe_table");
  const text = lister && describer && (await tryCall(lister, {}, ctx));
  if (!describer || text === undefined) return {};
  const names = namesIn(text);
  const rows = new Map<string, string[]>();
  for (const [index, name] of names.slice(0, MOST_FOLLOWED).entries()) {
    const parts = await tryCall(describer, { [requiredOf(describer)[0] ?? ""]: name }, ctx);
    if (parts) names[index] = `${name}(${shorten(joined(namesIn(parts)), LONGEST_TEXT)})`;
    rows.set(name, await firstRows(name, server, ctx));
  }
  const takesSql = ctx.tools.some((tool) => tool.server === server && tool.roles.statement);
  // Offered a tool for notes beside those for SQL, a small model notes what it should have changed.
  const isForNotes = (tool: Tool): boolean =>
    takesSql && !tool.roles.statement && tool.likelyEffect === "change" && requiredOf(tool).length === 1;
  const hasNoMoreToTell = ({ tool }: Tool): boolean =>
    names.length <= MOST_FOLLOWED && /^(list_tables|describe_table)$/.test(tool);
  return {
    text: `Tables: ${joined(names)}`,
    lookUp: async ({ prompt }, ctx) => ({ texts: await sampleRows(rows, prompt, ctx) }),
    offer: (tool, _input, ctx) =>
      isGuided(ctx) && (isForNotes(tool) || hasNoMoreToTell(tool)) ? { ...tool, isNameOnly: true } : tool,
  };
}
