// The rows of a CSV, of JSON lines, or of the lists in a JSON document.
import {
  AgentError,
  type Attachment,
  counted,
  isObject,
  type JsonObject,
  messageOf,
  readJson,
  shorten,
} from "#plugin-api";
import { isBlankRow, reachOf } from "../../lib/table/layout.ts";
import { TableReader } from "../../lib/table/reader.ts";
import { bareJson, listsIn, type TableForm } from "../detect.ts";
import { type Block, blocksOf, lineOf } from "./blocks.ts";

export interface Rows {
  /** A name for the table, if it is not the input's main one. */
  name?: string;
  /** It is whole once the rows have been walked. */
  labels: string[];
  /** May be called again. A row may be short. */
  walk(): Iterable<string[]>;
  /** Only where a person may have written the rows, with totals among them and in any style. */
  delimiter?: string;
  /** Its numbers were stored as numbers, so their decimal mark is sure. */
  isSheet?: boolean;
  /** The lines above it, and those that stand apart from it. */
  title?: string;
  notes?: string[];
  /** What a JSON document holds beside its lists. */
  beside?: string;
}

const DEEPEST_KEY = 4;
const MOST_LISTS = 8;
const LONGEST_BESIDE = 600;

/** A name that comes twice is told apart by the heading above it, such as the year over "Net" and "Gross". */
function labelsOf({ names, layout }: TableReader): string[] {
  const [labels, above = []] = [names.map((name) => name.trim()), layout.titles.at(-1)];
  const named = labels.filter(Boolean);
  if (new Set(named).size === named.length || above.filter((cell) => cell.trim()).length < 2) return labels;
  return labels.map((label, at) => {
    // A heading stands over the first of its columns, or anywhere over a group that empty ones set off.
    const [start, end] = [labels.lastIndexOf("", at) + 1, [...labels, ""].indexOf("", at)];
    const isFilled = (cell: string): boolean => cell.trim() !== "";
    const heading =
      above.slice(start, at + 1).findLast(isFilled) ?? (start > 0 ? above.slice(at, end).find(isFilled) : "");
    return `${heading ?? ""} ${label}`.trim();
  });
}

function csvRows(name: string, { text, notes }: Block, warn: (message: string) => void): Rows {
  const reader = new TableReader(text);
  for (const assumption of reader.assumptions(name)) warn(assumption);
  const labels = labelsOf(reader);
  const { delimiter = " ", start, header, titles } = reader.layout;
  let hasWarned = false;
  function* walk(): Generator<string[]> {
    let [count, headers] = [0, 0];
    reader.position = start;
    for (let cells = reader.next(text, true); cells; cells = reader.next(text, true)) {
      if (isBlankRow(cells)) continue;
      if (reader.repeatsHeader(cells)) {
        headers++;
        continue;
      }
      count++;
      // Its later cells would be added up in the wrong columns.
      if (cells.length > labels.length && reachOf(cells) > labels.length)
        throw new AgentError(
          "input",
          `${name} cannot be read as a table. Row ${count} has ${cells.length} fields, and ${header ? "the header has" : "the first rows have"} ${labels.length}. Quote a cell that holds "${delimiter}".`,
        );
      yield cells;
    }
    if (headers > 0 && !hasWarned)
      warn(`Left out of ${name}: ${counted(headers, "row")} in which the header comes again.`);
    hasWarned = true;
  }
  return { labels, walk, delimiter, title: titles.map(lineOf).join("; "), notes };
}

/** A nested object's keys become fields of their own. A list stays JSON, which SQL can open. */
export function flatten(record: JsonObject, put: (key: string, cell: string) => void, prefix = "", depth = 1): void {
  for (const key in record) {
    const value = record[key];
    if (isObject(value) && depth < DEEPEST_KEY) flatten(value, put, `${prefix}${key}.`, depth + 1);
    else put(prefix + key, typeof value === "string" ? value : value === null ? "" : JSON.stringify(value));
  }
}

function recordRows(records: () => Iterable<unknown>, name?: string): Rows {
  const labels: string[] = [];
  const places = new Map<string, number>();
  function* walk(): Generator<string[]> {
    for (const record of records()) {
      const row: string[] = [];
      flatten(isObject(record) ? record : { value: record }, (key, cell) => {
        if (!places.has(key)) places.set(key, labels.push(key) - 1);
        const place = places.get(key) as number;
        // `{"a.b": 1, "a": {"b": 2}}` has two values for one name.
        if (row[place] === undefined) row[place] = cell;
        else {
          if (!places.has(`${key}\0`)) places.set(`${key}\0`, labels.push(key) - 1);
          row[places.get(`${key}\0`) as number] = cell;
        }
      });
      yield row;
    }
  }
  return { name, labels, walk };
}

function parsed(json: string, place: string): unknown {
  try {
    return readJson(json);
  } catch (error) {
    throw new AgentError("input", `${place} is not JSON: ${messageOf(error)}`);
  }
}

function* jsonLines({ name, text }: Attachment): Generator<unknown> {
  for (let [start, number] = [0, 1]; start < text.length; number++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    const line = text.slice(start, end).trim();
    if (line) yield parsed(line, `Line ${number} of ${name}`);
    start = end;
  }
}

/** Such as a total, and the token of the next page. */
function fieldsBeside(document: unknown, lists: Set<unknown>): string | undefined {
  const rest = JSON.stringify(document, (_key, value) => (lists.has(value) ? undefined : value));
  return /:\s*[^{]/.test(rest) ? rest : undefined;
}

export function rowsOf(source: Attachment, form: TableForm, warn: (message: string) => void): Rows[] {
  if (form === "csv") {
    const { name, sheet, text, values = text } = source;
    const blocks = blocksOf((sheet ? "sep=,\n" : "") + Bun.stripANSI(values));
    if (blocks.length > 1) warn(`${name} is read as ${blocks.length} tables, since they stand apart.`);
    return blocks.map((block) => ({ ...csvRows(name, block, warn), isSheet: source.values !== undefined }));
  }
  const json = { ...source, text: bareJson(source.text) };
  if (form === "jsonl") return [recordRows(() => jsonLines(json))];
  const document = parsed(json.text, source.name);
  const lists = listsIn(document);
  const kept = lists.slice(0, MOST_LISTS);
  const beside = kept[0]?.path ? fieldsBeside(document, new Set(lists.map(({ records }) => records))) : undefined;
  if (lists.length > MOST_LISTS || (beside?.length ?? 0) > LONGEST_BESIDE)
    warn(`Of ${source.name}, only what is listed under ${kept.map(({ path }) => path).join(", ")} is read whole.`);
  return kept.map(({ path, records }, at) => ({
    ...recordRows(() => records, at > 0 ? path : undefined),
    beside: at === 0 && beside ? shorten(beside, LONGEST_BESIDE) : undefined,
  }));
}
