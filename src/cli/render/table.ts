import { stringify } from "csv-stringify/sync";
import type { RecordResult } from "../../agent/batch/record-run.ts";
import type { Host } from "../../agent/host.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { jsonLine, visible } from "../../base/text.ts";
import type { Layout, Row } from "../../input/records.ts";
import type { Shell } from "../shell.ts";

/** What a spreadsheet would calculate. A plain number with a sign is no formula. */
const FORMULA = /^(?![+-]\d+([.,]\d+)?(e[+-]?\d+)?$)(\s*[=+\-@＝＋－＠]|[\t\r])/i;

const cellOf = (value: unknown): string =>
  typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);

const asText = (cell: string): string => (FORMULA.test(cell) ? `'${cell}` : cell);

function freeName(name: string, taken: string[]): string {
  return taken.some((other) => other.trim().toLowerCase() === name.toLowerCase())
    ? freeName(`answer_${name}`, taken)
    : name;
}

function answerOf({ data, text, confidence, error }: RecordResult, key: string): JsonObject {
  if (error) return {};
  return isObject(data)
    ? data
    : { [key]: data === undefined ? text : data, ...(confidence !== undefined && { confidence }) };
}

/** `--output`: each record as it came, with the answer's fields after its own. */
export class Table {
  #layout?: Layout;
  #added?: string[];
  /** Failed records that wait for the first answer, which shows the columns. */
  readonly #held: [RecordResult, Row?][] = [];
  readonly #leftOut = new Set<string>();

  constructor(
    private readonly shell: Shell,
    private readonly host: Host,
  ) {}

  get #key(): string {
    return this.host.config.group ? "group" : "answer";
  }

  keep(layout: Layout): void {
    this.#layout = layout;
  }

  add(result: RecordResult, row?: Row): void {
    const isBlank = !result.error && result.steps === 0 && !result.text;
    const isCsv = this.host.config.output === "csv";
    if (isBlank && !(row && isCsv)) return;
    if (!isCsv) return void this.#writeJson(result);
    const { input } = result;
    this.#layout ??= row?.layout;
    if (isObject(input) || !result.error) this.#layout ??= this.#layoutOf(input);
    this.#held.push([result, row]);
    if (this.#added || !(result.error || isBlank)) this.flush(answerOf(result, this.#key));
  }

  /** Call it at the end too, for a table in which nothing was answered. */
  flush(answer?: JsonObject): void {
    if (this.host.config.output !== "csv" || (!this.#layout && this.#held.length === 0)) return;
    this.#layout ??= this.#layoutOf("");
    const { header, delimiter, isDeclared, hasBom } = this.#layout;
    if (!this.#added) {
      const { schema } = this.host.config;
      const promised = isObject(schema) && isObject(schema.properties) ? schema.properties : undefined;
      this.#added = Object.keys({ ...promised, ...(answer ?? promised ?? { [this.#key]: answer }) });
      if (hasBom) this.#write("\ufeff");
      if (isDeclared) this.#write(`sep=${delimiter}\n`);
      this.#writeRow(
        header,
        this.#added.map((name) => freeName(name, header)),
        delimiter,
      );
    }
    for (const [result, row] of this.#held.splice(0)) {
      const fields = isObject(result.input) ? result.input : { [header[0] ?? ""]: result.input };
      const cells = row?.cells ?? this.#cellsOf(fields, header, result.line);
      // A row's surplus cells must not pass for its answer.
      const surplus = cells.slice(header.length).filter(Boolean);
      const own = header.map((_name, at) => cells[at] ?? "");
      this.#writeRow(
        own,
        [...this.#cellsOf(answerOf(result, this.#key), this.#added, result.line), ...surplus],
        delimiter,
      );
    }
  }

  #fieldsOf(input: unknown): JsonObject {
    return isObject(input) ? input : { [this.host.config.input === "files" ? "path" : "line"]: input };
  }

  #layoutOf(input: unknown): Layout {
    return { header: Object.keys(this.#fieldsOf(input)), delimiter: ",", isDeclared: false };
  }

  #cellsOf(fields: JsonObject, columns: string[], line: number): string[] {
    for (const name of Object.keys(fields).filter((name) => !columns.includes(name) && !this.#leftOut.has(name))) {
      this.#leftOut.add(name);
      const advice = "The first record has set the columns. --output jsonl keeps every field.";
      this.shell.log.line("warn", "note", `Record ${line}: its field ${name} is left out. ${advice}`);
    }
    return columns.map((name) => cellOf(Object.hasOwn(fields, name) ? fields[name] : undefined));
  }

  #writeRow(own: string[], added: string[], delimiter: string): void {
    const line = (cells: string[], options = {}): string => stringify([cells], { delimiter, eof: false, ...options });
    // A spreadsheet may divide at another character than this file does.
    const asTexts = (cells: string[]): string => line(cells.map(asText), { quoted_match: /[,;\t]/ });
    // What was a cell already stays what it was, a formula too.
    this.#write(`${this.host.config.input === "csv" ? line(own) : asTexts(own)}${delimiter}${asTexts(added)}\n`);
  }

  #writeJson(result: RecordResult): void {
    const fields = this.#fieldsOf(result.input);
    const added = Object.entries(
      result.error ? { error: this.host.mask(result.error.message) } : answerOf(result, this.#key),
    );
    const renamed = added.map(([name, value]) => [freeName(name, Object.keys(fields)), value]);
    this.#write(jsonLine({ ...fields, ...Object.fromEntries(renamed) }));
  }

  #write(text: string): void {
    const { stdout } = this.shell;
    stdout.write(stdout.isTerminal ? visible(text) : text);
  }
}
