import { type Attachment, breathe, type Context, timesIn } from "#plugin-api";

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

export const textOf = ({ source, start, end }: Passage): string => source.text.slice(start, end);

export async function splitIntoPassages(sources: Attachment[], budget: number, ctx: Context): Promise<Passage[]> {
  const passages: Passage[] = [];
  for (const source of sources) {
    const { text } = source;
    let [line, page] = [1, text.includes("\f") ? 1 : undefined];
    for (let start = 0; start < text.length; ) {
      if (passages.length % 256 === 0) await breathe(ctx.signal);
      const most = text.slice(start, ctx.endOfPiece(text, budget, start));
      const breaks = [most.indexOf("\f") + 1, most.indexOf("\n\n", SHORTEST_CHARACTERS) + 2].filter(
        (at, kind) => at > kind,
      );
      const own = most.slice(0, Math.min(most.length, ...breaks));
      if (own.trim()) passages.push({ source, start, end: start + own.length, line, page });
      line += timesIn(own, "\n");
      if (page && own.endsWith("\f")) page++;
      start += own.length;
    }
  }
  return passages;
}

/** The passages in the order of the input, each under its file and line. Neighbours are joined. */
export function quote(chosen: Passage[], sources: Attachment[]): string {
  const ordered = chosen.toSorted((a, b) => sources.indexOf(a.source) - sources.indexOf(b.source) || a.start - b.start);
  const pieces = ordered.map((passage, index) => {
    const { source, start, line, page } = passage;
    const before = ordered[index - 1];
    if (before?.source === source && before.end === start && before.page === page) return textOf(passage);
    const place = [
      source.name !== "stdin" && source.name,
      source.date,
      page ? `page ${page}` : !source.kind && `line ${line}`,
    ];
    return `\0${place.some(Boolean) ? `[${place.filter(Boolean).join(", ")}]\n` : ""}${textOf(passage)}`;
  });
  return pieces
    .join("")
    .replaceAll("\f", "")
    .split("\0")
    .map((piece) => piece.trim())
    .filter(Boolean)
    .join("\n\n");
}
