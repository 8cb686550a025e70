import { breathe } from "../base/abort.ts";
import { partEnd } from "../core/context/split.ts";
import type { TokenMeter } from "../core/context/tokens.ts";
import type { Attachment } from "../core/messages.ts";

/** A stretch of one attachment. */
export interface Piece extends Attachment {
  /** It starts below the header of its table, which is then shown above it. */
  isBelowHeader?: boolean;
}

/** What one request reads. */
export type Part = Piece[];

const LABEL_TOKENS = 12;
const MOST_HEADER_SHARE = 0.25;

/** Parts that each fit the budget. Small attachments share a part, and each piece keeps its attachment's name. */
export async function splitIntoParts(
  attachments: Piece[],
  budget: number,
  meter: TokenMeter,
  signal: AbortSignal,
): Promise<Part[]> {
  const parts: Part[] = [];
  let room = 0;
  for (const attachment of attachments) {
    const { name, text, date } = attachment;
    const found = attachment.header;
    const header = found && meter.text(found) <= budget * MOST_HEADER_SHARE ? found : undefined;
    const overhead = (name === "stdin" ? 0 : LABEL_TOKENS + meter.text(name + (date ?? ""))) + meter.text(header ?? "");
    for (let start = 0; start < text.length; ) {
      await breathe(signal);
      if (start > 0 || room <= overhead || meter.reach(text, 0, room - overhead) < text.length) {
        parts.push([]);
        room = budget;
      }
      const end = partEnd(text, start, room - overhead, meter);
      const piece = {
        name,
        date,
        text: text.slice(start, end),
        header,
        isBelowHeader: start > 0 || attachment.isBelowHeader,
      };
      parts.at(-1)?.push(piece);
      room = end < text.length ? 0 : room - overhead - meter.text(piece.text);
      start = end;
    }
  }
  return parts;
}

export const headerAbove = ({ header, isBelowHeader }: Piece): string | undefined =>
  isBelowHeader ? header : undefined;

/** `isCopied` is for an answer that follows its part line by line, where a header would come out again each time. */
export const attachmentsOf = (part: Part, isCopied = false): Attachment[] =>
  part.flatMap((piece) => {
    const [{ name, text, date }, header] = [piece, headerAbove(piece)];
    if (!header || !isCopied) return { name, date, text: header ? `${header}\n${text}` : text };
    return [
      { name: "the table's header, only for reference", text: header },
      { name, text },
    ];
  });

export const lengthOf = (part: Part): number => part.reduce((sum, { text }) => sum + text.length, 0);
