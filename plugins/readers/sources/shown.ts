// The sentences of the input that were really in a request, after every plugin had its say.
import { type Attachment, breathe } from "#plugin-api";

export interface Span {
  document: Attachment;
  start: number;
  end: number;
}

/** To the end of a sentence or a line. The number of a clause is no sentence. */
const SENTENCE =
  /\S[^\n\f]{0,600}?(?:(?<!\b\p{L}{1,2}|(?:^|\n)[ #]{0,24}[\d.]{1,12})[.!?](?= +[^\p{Ll}\s])|[。！？]|(?=[\n\f])|$(?![\s\S]))|\S[^\n\f]{600}/gu;
const ENDING = 10;
const MOST_SPANS = 5000;

export const textOf = ({ document, start, end }: Span): string => document.text.slice(start, end);

/** A sentence is known by how it ends, since the host may have put a number or a file's name before it. */
export async function shownOf(documents: Attachment[], sent: string[], signal: AbortSignal): Promise<Span[]> {
  const sentences = new Set(sent.flatMap((text) => text.match(SENTENCE) ?? []).map((one) => one.trimEnd()));
  const byEnding = Map.groupBy(sentences, (one) => one.slice(-ENDING));
  /** Of equal sentences, the one that was shown is likely that whose neighbour was shown too. */
  const best = new Map<string, { span: Span; run: number }>();
  let count = 0;
  for (const document of documents) {
    let run = 0;
    for (const { 0: found, index: start } of document.text.matchAll(SENTENCE)) {
      if (++count % 4096 === 0) await breathe(signal);
      const text = found.trimEnd();
      const isShown = byEnding.get(text.slice(-ENDING))?.some((one) => one.endsWith(text));
      run = isShown ? Math.min(run + 1, 3) : 0;
      const key = isShown ? `${document.name}\n${text}` : "";
      if (isShown && best.size < MOST_SPANS && run > (best.get(key)?.run ?? 0))
        best.set(key, { span: { document, start, end: start + text.length }, run });
    }
  }
  const order = new Map(documents.map((document, at) => [document, at]));
  const spans = [...best.values()].map(({ span }) => span);
  return spans.sort((a, b) => (order.get(a.document) ?? 0) - (order.get(b.document) ?? 0) || a.start - b.start);
}
