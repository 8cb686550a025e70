// Whether we give the words and figures of Office files, in their order, as LibreOffice shows them. No model takes part.
import { existsSync, mkdirSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { diffArrays } from "diff";
import { readMoment } from "../../plugins/lib/table/dates.ts";
import { splitRow } from "../../plugins/lib/table/split.ts";
import { fileReadingOf } from "../../src/config/file-reading.ts";
import type { Attachment } from "../../src/core/messages.ts";
import { readPath } from "../../src/input/files.ts";

const AIM = 0.99;
const CACHE = join(import.meta.dir, "../../.cache/libreoffice");
const FILTERS = {
  text: "txt:Text (encoded):UTF8",
  sheets: "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1",
  slides: "pdf",
};
/** The shapes of a slide have no one order, so what is left over is compared again. */
const PASSES = { text: 1, sheets: 1, slides: 4 };
type Kind = keyof typeof FILTERS;

const kindOf = (path: string): Kind =>
  /\.(xlsx|ods)$/.test(path) ? "sheets" : /\.(pptx|odp)$/.test(path) ? "slides" : "text";

/** A date in the reader's own locale is ISO in ours, and American in LibreOffice's. */
function cellsOf(csv: string): string {
  const cells: string[] = [];
  for (let start = 0; start < csv.length; ) {
    const row = splitRow(csv, start, { delimiter: ",", width: 0 });
    for (const cell of row.cells)
      if (cell)
        cells.push(
          (/^\d+[-/]\d+[-/]\d+/.test(cell) && readMoment(cell)?.iso.monthFirst?.slice(0, 16).replace(" 00:00", "")) ||
            cell,
        );
    start = row.end;
  }
  return cells.join("\n");
}

/** Pairs of LibreOffice's text and ours: one for a document, or one for each sheet or slide. */
async function pairsOf(path: string, parts: Attachment[]): Promise<[string, string][]> {
  const kind = kindOf(path);
  const folder = join(CACHE, Bun.SHA256.hash(await Bun.file(path).bytes(), "hex"));
  if (!existsSync(folder)) {
    mkdirSync(folder, { recursive: true });
    await Bun.$`timeout 60 soffice --headless --convert-to ${FILTERS[kind]} --outdir ${folder} ${path}`
      .quiet()
      .nothrow();
  }
  const files = [...new Bun.Glob("*.{txt,csv,pdf}").scanSync({ cwd: folder, absolute: true })];
  const [first = ""] = files;
  if (!first) return [];
  const ours = parts[0]?.text ?? "";
  if (kind === "text") return [[await Bun.file(first).text(), ours]];
  if (kind === "slides") {
    const slides = ours.split("\f").filter((text) => !text.includes("[hidden slide]"));
    const pages = (await Bun.$`pdftotext -raw ${first} -`.quiet().text()).split("\f");
    // The fixed text of a template is given once, with its first slide.
    return pages.map((page, at) => [
      page
        .split("\n")
        .filter((line) => !pages.slice(0, at).some((earlier) => earlier.split("\n").includes(line)))
        .join("\n"),
      slides[at] ?? "",
    ]);
  }
  const nameOf = (file: string): string => basename(file, ".csv").slice(basename(path, extname(path)).length + 1);
  return Promise.all(
    files.map(
      async (file): Promise<[string, string]> => [
        cellsOf(await Bun.file(file).text()),
        cellsOf(parts.find(({ sheet }) => sheet === nameOf(file))?.text ?? ""),
      ],
    ),
  );
}

/** Scripts without spaces are compared by their characters. */
const tokensOf = (text: string): string[] =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\u00ad|~~/g, "")
    .replaceAll("−", "-")
    .match(/(?:(?<![\p{L}\p{N}])-)?\d+(?:[.,:]\d+)*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{L}+/gu) ?? [];

function missedOf(theirs: string[], ours: string[], passes: number): string[] {
  const changes = diffArrays(theirs, ours);
  const left = (side: "removed" | "added"): string[] => changes.flatMap((change) => (change[side] ? change.value : []));
  return passes > 1 ? missedOf(left("removed"), left("added"), passes - 1) : left("removed");
}

const VERDICTS = ["Same", "Names what is missing", "Refused", "Words are missing", "A figure differs"] as const;

async function judge(path: string): Promise<[(typeof VERDICTS)[number] | undefined, string]> {
  const notices: string[] = [];
  const reading = fileReadingOf(
    {},
    { notice: (_code, message) => notices.push(message), signal: new AbortController().signal },
  );
  const parts = await readPath(path, reading).catch((error: Error) => error);
  const pairs = await pairsOf(path, parts instanceof Error ? [] : parts);
  if (pairs.length === 0) return [undefined, "LibreOffice cannot read it."];
  const wanted = pairs.flatMap(([theirs]) => tokensOf(theirs));
  if (parts instanceof Error) return [wanted.length > 0 ? "Refused" : "Same", parts.message];
  const missed = pairs.flatMap(([theirs, ours]) => missedOf(tokensOf(theirs), tokensOf(ours), PASSES[kindOf(path)]));
  const figures = missed.filter((token) => /\d/.test(token));
  const detail = `${missed.length} of ${wanted.length}: ${figures.slice(0, 12).join(" ")} | ${missed.slice(0, 20).join(" ")} | ${notices.join(" ").replaceAll(path, "it")}`;
  if (figures.length === 0 && missed.length <= wanted.length * (1 - AIM)) return ["Same", ""];
  // A picture explains no missing word.
  if (notices.some((notice) => !/: \d+ pictures?\.$/.test(notice))) return ["Names what is missing", detail];
  return [figures.length > 0 ? "A figure differs" : "Words are missing", detail];
}

/** `folder` has each file of public-documents.tsv at OWNER/REPOSITORY/PATH. `only` matches its line there. */
export async function reportOffice(folder: string, only: RegExp): Promise<void> {
  const lines = (await Bun.file(join(import.meta.dir, "public-documents.tsv")).text()).trim().split("\n").slice(1);
  const rows: { part: string; kind: string; verdict: string }[] = [];
  for (const line of lines.filter((one) => only.test(one))) {
    const [part = "", ...path] = line.split("\t");
    const [verdict, detail] = await judge(join(folder, ...path));
    if (verdict) rows.push({ part, kind: extname(line), verdict });
    if (verdict !== "Same") console.error(`${line}: ${verdict ?? ""}. ${detail}`);
  }
  console.log(`| Files | Count | ${VERDICTS.join(" | ")} |\n|${"---|".repeat(VERDICTS.length + 2)}`);
  for (const [name, group] of [...Map.groupBy(rows, ({ kind }) => kind), ...Map.groupBy(rows, ({ part }) => part)])
    console.log(
      `| ${name} | ${group.length} | ${VERDICTS.map((one) => group.filter(({ verdict }) => verdict === one).length).join(" | ")} |`,
    );
}
