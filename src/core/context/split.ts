import type { TokenMeter } from "./tokens.ts";

const BOUNDARIES = ["\n\n", "\n", ". ", "。", " "];

/** Where a part that starts at `start` ends: at the best boundary in the second half of what the budget allows. */
export function partEnd(text: string, start: number, budget: number, meter: TokenMeter): number {
  const most = Math.max(meter.reach(text, start, budget), start + 1);
  if (most >= text.length) return text.length;
  const middle = Math.ceil((start + most) / 2);
  const secondHalf = text.slice(middle, most);
  for (const boundary of BOUNDARIES) {
    const at = secondHalf.lastIndexOf(boundary);
    if (at >= 0) return middle + at + boundary.length;
  }
  const splitsPair = (text.codePointAt(most - 1) ?? 0) > 0xffff;
  return !splitsPair ? most : most - 1 > start ? most - 1 : most + 1;
}

/** As much of the text's end as fits the budget, from the start of a line if one starts early in it. */
export function tailOf(text: string, budget: number, meter: TokenMeter): string {
  let tail = text.slice(-budget * 16);
  for (let tokens = meter.text(tail); tokens > budget; tokens = meter.text(tail)) {
    tail = tail.slice(Math.ceil(tail.length * (1 - budget / tokens)));
  }
  const lineStart = tail.indexOf("\n") + 1;
  return lineStart > 0 && lineStart < tail.length / 2 ? tail.slice(lineStart) : tail.replace(/^[\udc00-\udfff]/, "");
}
