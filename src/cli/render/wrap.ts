import type { Output } from "../output.ts";

const NARROWEST = 20;

/** Wraps at words to the terminal's width, keeping each line's indentation. A pipe gets the text as it is. */
export function wrap(text: string, { screen }: Output): string {
  const columns = screen?.columns;
  if (!columns) return text;
  const lines = text.split("\n").map((line) => {
    if (Bun.stringWidth(line) <= columns) return line;
    const indent = " ".repeat(line.length - line.trimStart().length);
    const hanging = indent || "  ";
    return (
      indent + Bun.wrapAnsi(line.trim(), Math.max(NARROWEST, columns - hanging.length)).replaceAll("\n", `\n${hanging}`)
    );
  });
  return lines.join("\n");
}
