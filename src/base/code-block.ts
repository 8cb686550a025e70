// Markdown's fenced blocks.

export interface CodeBlock {
  code: string;
  /** Where its opening fence starts, and where its closing one ends. */
  start: number;
  end: number;
  /** It holds Markdown, so its closing fence may yet turn out to open a block inside it. */
  mayGoOn: boolean;
}

const PROSE = /^(md|mdx|markdown|rmd)\b/i;

/**
 * The first block, if it is closed. A block inside a list loses the list's indentation. A model gives a block inside a block
 * the same fence, which Markdown would take for the end of the outer one.
 */
export function firstBlock(text: string): CodeBlock | undefined {
  const opening = /^([ \t]*)(`{3,}(?=[^`\n]*\n)|~{3,}(?!~))([^\n]*)\n/m.exec(text);
  if (!opening) return undefined;
  const [line, indent = "", fence = "", language = ""] = opening;
  const body = text.slice(opening.index + line.length);
  const fences = [
    ...body.matchAll(new RegExp(String.raw`^[ \t]{0,${indent.length + 3}}${fence}+([^\n${fence[0]}]*)$`, "gm")),
  ];
  const isBare = (at: number): boolean => fences[at]?.[1]?.trim() === "";
  // With no language named, a title and a paragraph that leads up to a fence are the signs of Markdown.
  const isProse = (at: number): boolean =>
    PROSE.test(language.trim()) ||
    (!language.trim() &&
      body.startsWith("# ") &&
      /(\n\s*|:|\n#+ .*)\n$/.test(body.slice(0, fences[at]?.index).slice(-200)));
  // A fence that names a language can only open a block. In Markdown, so does a bare one that two more can close.
  const opensInner = (at: number): boolean =>
    fences[at] !== undefined && (!isBare(at) || (isProse(at) && isBare(at + 1) && at + 2 < fences.length));
  let at = 0;
  while (opensInner(at)) at += 2;
  const closing = fences[at];
  if (!closing) return undefined;
  const code = body.slice(0, closing.index).replace(new RegExp(`^${indent}`, "gm"), "");
  const end = opening.index + line.length + closing.index + closing[0].length;
  return { code: code.replace(/\r?\n$/, ""), start: opening.index, end, mayGoOn: isProse(at) };
}

/** An answer that is nothing but one block, as the code in it. */
export function withoutFence(answer: string): string {
  const block = firstBlock(answer);
  return block?.start === 0 && block.end === answer.length ? block.code : answer;
}
