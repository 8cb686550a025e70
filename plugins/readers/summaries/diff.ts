// A unified diff for an overview: each file's name, its changed lines, and the line that those are nested in.
import { indentOf } from "../../lib/nesting.ts";
import type { Omission } from "./lines.ts";

const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@ ?(.*)/;

export function changesOnly(text: string, omissions: Set<Omission>): string {
  const kept: string[] = [];
  let [oldLeft, newLeft, oldName] = [0, 0, ""];
  /** The unchanged lines since the last change, the nearest last. */
  let above: string[] = [];
  for (const line of text.split("\n")) {
    const hunk = HUNK.exec(line);
    if (hunk) [oldLeft, newLeft, above] = [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1), [` ${hunk[3]}`]];
    else if (oldLeft + newLeft > 0 && /^([ +-]|$)/.test(line)) {
      if (line[0] !== "+") oldLeft--;
      if (line[0] !== "-") newLeft--;
      if (!/^[+-]/.test(line)) {
        above.push(line);
        omissions.add("unchanged lines");
      } else if (line.slice(1).trim()) {
        const isOuter = (one: string): boolean => !!one.trim() && indentOf(one.slice(1)) < indentOf(line.slice(1));
        kept.push(...above.filter(isOuter).slice(-1), line);
        above = [];
      }
    } else if (line.startsWith("--- ")) oldName = line;
    else if (line.startsWith("+++ ")) {
      if (kept.at(-1)?.startsWith("diff ")) kept.pop();
      const name = (line.includes("/dev/null") ? oldName : line).slice(4).replace(/^[ab]\/|\t.*/g, "");
      kept.push(`\n${line.includes("/dev/null") ? "Deleted file" : "File"} ${name}:`);
    } else if (line.trim() && !/^(index [\da-f]+\.\.|\\ )/.test(line)) kept.push(line);
  }
  return `A diff. A line with - was removed, and one with + was added.\n${kept.join("\n")}`;
}
