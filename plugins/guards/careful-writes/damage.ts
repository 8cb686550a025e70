// A file that a program reads must still be readable after a change.
import { extname } from "node:path";
import { plainText } from "#plugin-api";
import { splitRow } from "../../lib/table/split.ts";

/** Every row has as many cells as the first. */
function checkColumns(text: string): void {
  const [{ delimiter, width } = { delimiter: ",", width: 1 }] = [",", ";", "\t"]
    .map((delimiter) => ({ delimiter, width: splitRow(text, 0, { delimiter, width: 0, isQuoted: true }).cells.length }))
    .sort((a, b) => b.width - a.width);
  const widths: number[] = [];
  for (let start = 0; start < text.length; ) {
    const { cells, end, isUnclosed } = splitRow(text, start, { delimiter, width });
    if (isUnclosed) throw new Error(`row ${widths.length + 1} has a quote that is never closed`);
    widths.push(text.slice(start, end).trim() ? cells.length : 0);
    start = end;
  }
  const odd = widths.findIndex((width) => width && width !== widths[0]);
  if (odd > 0) throw new Error(`row ${odd + 1} has ${widths[odd]} cells, and the first has ${widths[0]}`);
}

const FORMATS: [extension: RegExp, name: string, parse: (text: string) => unknown][] = [
  [/^\.json$/, "JSON", JSON.parse],
  [/^\.json[c5]?$/, "JSON", Bun.JSONC.parse],
  [/^\.(jsonl|ndjson)$/, "JSON lines", (text) => text.split("\n").map((line) => line.trim() && JSON.parse(line))],
  [/^\.ya?ml$/, "YAML", Bun.YAML.parse],
  [/^\.toml$/, "TOML", Bun.TOML.parse],
  [/^\.[ct]sv$/, "a table", checkColumns],
];

function faultIn(text: string, parse: (text: string) => unknown): string | undefined {
  try {
    parse(plainText(text));
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Why the new text cannot be read in the way that the old one could. */
export function damageTo(path: string, before: string, after: string): string | undefined {
  const [, name, parse] =
    FORMATS.find(
      ([extension, , parse]) => extension.test(extname(path).toLowerCase()) && before.trim() && !faultIn(before, parse),
    ) ?? [];
  const fault = parse && faultIn(after, parse);
  return fault && `${path} would no longer be ${name}: ${fault}.`;
}
