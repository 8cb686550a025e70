// Where an answer stands. Code finds and copies that, and the model never writes a citation.
import { type Citing, type Source, timesIn } from "#plugin-api";
import { supportingSpans } from "./match.ts";
import { type Span, shownOf, textOf } from "./shown.ts";

function sourceOf(span: Span): Source {
  const { document, start } = span;
  const { name, file = name, text, kind, sheet, times } = document;
  const numberAfter = (mark: string): number => 1 + timesIn(text.slice(0, start), mark);
  return {
    file: sheet ? file : name,
    line: !kind || kind === "diff" ? numberAfter("\n") : undefined,
    page: document.hasPages ? numberAfter("\f") : undefined,
    slide: document.hasSlides ? numberAfter("\f") : undefined,
    sheet,
    time: times?.findLast(([offset]) => offset <= start)?.[1] ?? times?.[0]?.[1],
    quote: textOf(span),
  };
}

/** Gives nothing if the model was sent none of the documents. */
export async function findSources(
  { prompt, answer, documents, sent }: Citing,
  signal: AbortSignal,
): Promise<Source[] | undefined> {
  const spans = await shownOf(documents, sent, signal);
  return spans.length > 0 ? supportingSpans(answer, prompt, spans).map(sourceOf) : undefined;
}
