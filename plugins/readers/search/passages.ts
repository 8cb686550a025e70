import { type Attachment, breathe, type Context, shorten, timesIn } from "#plugin-api";
import { linesAbove } from "../../lib/nesting.ts";

/** A paragraph, or as much of a long one as is worth reading for one fact. */
export interface Passage {
  source: Attachment;
  start: number;
  end: number;
  /** Where it starts, from 1. Only a text with form feeds has pages. */
  line: number;
  page?: number;
}

/** A heading or a short paragraph stays with the next. */
const SHORTEST_CHARACTERS = 160;
const MOST_OUTER_LINES = 6;
const LONGEST_OUTER_LINE = 100;

export const textOf = ({ source, start, end }: Passage): string => source.text.slice(start, end);

/** An indented paragraph belongs to the one above it, as a commit's message does to its hash. Gives 0 if none ends. */
function paragraphEnd(text: string): number {
  const at = text.slice(SHORTEST_CHARACTERS).search(/\n\n(?![ \t])/);
  return at < 0 ? 0 : SHORTEST_CHARACTERS + at + 2;
}

export async function splitIntoPassages(sources: Attachment[], budget: number, ctx: Context): Promise<Passage[]> {
  const passages: Passage[] = [];
  for (const source of sources) {
    const { text } = source;
    let [line, page] = [1, text.includes("\f") ? 1 : undefined];
    for (let start = 0; start < text.length; ) {
      if (passages.length % 256 === 0) await breathe(ctx.signal);
      const most = text.slice(start, ctx.endOfPiece(text, budget, start));
      const breaks = [most.indexOf("\f") + 1, paragraphEnd(most)].filter((at) => at > 0);
      const own = most.slice(0, Math.min(most.length, ...breaks));
      if (own.trim()) passages.push({ source, start, end: start + own.length, line, page });
      line += timesIn(own, "\n");
      if (page && own.endsWith("\f")) page++;
      start += own.length;
    }
  }
  return passages;
}

/** The passages in the order of the input, each under its file, its line and the lines that it is nested in. Neighbours are joined. */
export function quote(chosen: Passage[], sources: Attachment[]): string {
  const ordered = chosen.toSorted((a, b) => sources.indexOf(a.source) - sources.indexOf(b.source) || a.start - b.start);
  const pieces = ordered.map((passage, index) => {
    const { source, start, line, page } = passage;
    const before = ordered[index - 1];
    if (before?.source === source && before.end === start && before.page === page) return textOf(passage);
    const place = [
      source.name !== "stdin" && source.name,
      source.date,
      page ? `${source.hasSlides ? "slide" : "page"} ${page}` : !source.kind && `line ${line}`,
    ];
    const outer = linesAbove(source.text, start)
      .slice(-MOST_OUTER_LINES)
      .map((one) => `${shorten(one, LONGEST_OUTER_LINE)}\n`);
    return `\0${place.some(Boolean) ? `[${place.filter(Boolean).join(", ")}]\n` : ""}${outer.join("")}${textOf(passage)}`;
  });
  return pieces
    .join("")
    .replaceAll("\f", "")
    .split("\0")
    .map((piece) => piece.trim())
    .filter(Boolean)
    .join("\n\n");
}
