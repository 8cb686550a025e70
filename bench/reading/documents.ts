// Whether we find the words of public PDFs and mails that independent readers find. No model takes part.
import { extname, join } from "node:path";
import { wordsOf } from "../../src/base/text.ts";
import { fileReadingOf } from "../../src/config/file-reading.ts";
import { readPath } from "../../src/input/files.ts";

const AIM = 0.98;

export async function textOfFile(path: string): Promise<string> {
  const parts = await readPath(path, fileReadingOf({}, { notice() {}, signal: new AbortController().signal }));
  return parts.map(({ text }) => text).join("\n");
}

/** Readers differ in where they put spaces, so a word counts as found in a longer one too. */
function missedIn(ours: string, theirs: string): { all: number; missed: string[] } {
  const wanted = [...new Set(wordsOf(theirs.normalize("NFKC").replace(/\(cid:\d+\)/g, "")))];
  const text = ours.normalize("NFKC").toLowerCase();
  return { all: wanted.length, missed: wanted.filter((word) => !text.includes(word)) };
}

export async function reportDocuments(folder: string): Promise<void> {
  const names = [...new Bun.Glob("**/*.{pdf,eml}").scanSync(folder)].sort();
  const reader = join(import.meta.dir, "../peers/read_documents.py");
  const output = await Bun.$`uv run -q --with pdfminer.six --with beautifulsoup4 python ${reader} ${names}`
    .cwd(folder)
    .quiet()
    .text();
  const references = Bun.JSONL.parse(output) as (string | null)[];
  const rows: { kind: string; all: number; found: number; isRefused?: boolean }[] = [];
  for (const [at, name] of names.entries()) {
    const kind = extname(name);
    try {
      const { all, missed } = missedIn(await textOfFile(join(folder, name)), references[at] ?? "");
      if (all > 0) rows.push({ kind, all, found: all - missed.length });
      if (missed.length > all * (1 - AIM))
        console.error(`${name}: ${missed.length} of ${all} missed, such as ${missed.slice(0, 8)}`);
    } catch (error) {
      rows.push({ kind, all: 0, found: 0, isRefused: true });
      console.error(
        `${(error as Error).message} The other reader finds ${wordsOf(references[at] ?? "").length} words.`,
      );
    }
  }
  console.log("| Kind | Files | With 98% of the words | Refused | Words found |\n|---|---|---|---|---|");
  for (const [kind, group] of [...Map.groupBy(rows, ({ kind }) => kind), ["all", rows] as const]) {
    const sum = (key: "all" | "found"): number => group.reduce((total, row) => total + row[key], 0);
    const { read = [], refused = [] } = Object.groupBy(group, ({ isRefused }) => (isRefused ? "refused" : "read"));
    const whole = read.filter(({ all, found }) => found >= all * AIM).length;
    console.log(
      `| ${kind} | ${group.length} | ${whole} | ${refused.length} | ${((100 * sum("found")) / sum("all")).toFixed(1)}% |`,
    );
  }
}
