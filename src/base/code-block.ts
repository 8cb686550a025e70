// Markdown's fenced blocks.

export interface CodeBlock {
  code: string;
  /** Where its opening fence starts, and where its closing one ends. */
  start: number;
  end: number;
}

/** The first block, if it is closed. A block inside a list loses the list's indentation. */
export function firstBlock(text: string): CodeBlock | undefined {
  const opening = /^([ \t]*)(`{3,}(?=[^`\n]*\n)|~{3,}(?!~))[^\n]*\n/m.exec(text);
  if (!opening) return undefined;
  const [line, indent = "", fence = ""] = opening;
  const from = opening.index + line.length;
  const closing = new RegExp(String.raw`^[ \t]{0,${indent.length + 3}}${fence}+[ \t\r]*$`, "m").exec(text.slice(from));
  if (!closing) return undefined;
  const code = text.slice(from, from + closing.index).replace(new RegExp(`^${indent}`, "gm"), "");
  return { code: code.replace(/\r?\n$/, ""), start: opening.index, end: from + closing.index + closing[0].length };
}

/** An answer that is nothing but one block, as the code in it. */
export function withoutFence(answer: string): string {
  const block = firstBlock(answer);
  return block?.start === 0 && block.end === answer.length ? block.code : answer;
}
