// Notes lose facts and invent others. Here the model only points to lines, and code copies them.
import { isObject, parseJson } from "../base/json.ts";
import { rank } from "../base/rank.ts";
import type { Input } from "../core/messages.ts";
import type { RunContext } from "../core/run-context.ts";
import { ask } from "./ask.ts";
import { asAttachments } from "./attachments.ts";
import type { Reading } from "./parts.ts";
import { headerAbove, type Part } from "./pieces.ts";

const LONGEST_LINE = 240;
/** A longer count can crash a server's grammar. */
const MOST_PICKED = 32;
const TOKENS_PER_NUMBER = 4;
/** A word that few lines have, and the prompt too, marks a line whatever the model says. */
const MOST_MARKED_SHARE = 0.1;
const LEAST_MARKING_SCORE = 1;
/** Past this, numbering each line would not fit, and some share a number. */
const NUMBER_TOKENS = 4;

interface Line {
  name: string;
  text: string;
}

function linesOf(part: Part, most: number): Line[] {
  const sentences = new Intl.Segmenter("en", { granularity: "sentence" });
  const lines = part.flatMap(({ name, text }) =>
    text
      .split("\n")
      .flatMap((line) =>
        line.length > LONGEST_LINE ? [...sentences.segment(line)].map(({ segment }) => segment) : line,
      )
      .flatMap((line) => (line.trim() ? { name, text: line.trim() } : [])),
  );
  const shared = Math.ceil(lines.length / most);
  return lines.flatMap((line, at) =>
    at % shared === 0
      ? {
          ...line,
          text: lines
            .slice(at, at + shared)
            .map(({ text }) => text)
            .join("\n"),
        }
      : [],
  );
}

/** Reads a part by having the model name the lines that bear on the prompt. */
export function picking({ prompt }: Input, partSize: number): Reading {
  return {
    async read(context: RunContext, part: Part): Promise<string> {
      const lines = linesOf(part, partSize / 3 / NUMBER_TOKENS);
      const header = part[0] && headerAbove(part[0]);
      const numbered = [...(header ? [header] : []), ...lines.map(({ text }, at) => `[${at + 1}] ${text}`)].join("\n");
      const numbers = { type: "array", items: { type: "integer" }, maxItems: MOST_PICKED };
      const reply = await ask(
        context,
        {
          attachments: asAttachments(numbered),
          prompt: `The input above is one part of a longer text. Give the numbers of the lines that hold something for the task below, as {"lines":[…]}. Give none if none does.\nTask: ${prompt}`,
        },
        {
          format: { type: "object", properties: { lines: numbers }, required: ["lines"] },
          maxTokens: (MOST_PICKED + 4) * TOKENS_PER_NUMBER,
        },
      );
      const data = parseJson(reply);
      const picked = new Set(
        isObject(data) && Array.isArray(data.lines) ? data.lines.map((number) => lines[number - 1]) : [],
      );
      // The grammar has cut the list short, so the rest must not be dropped.
      if (picked.size >= MOST_PICKED)
        for (const line of lines.slice(lines.findLastIndex((line) => picked.has(line)))) picked.add(line);
      const ranked = await rank(lines, ({ text }) => text, prompt.replace(/\b\p{L}{1,3}\b/gu, ""), context.run.signal);
      for (const { item, score } of ranked.slice(0, Math.ceil(lines.length * MOST_MARKED_SHARE)))
        if (score > LEAST_MARKING_SCORE) picked.add(item);
      const kept = lines.filter((line) => picked.has(line));
      return kept
        .map(({ name, text }, at) => (name === "stdin" || name === kept[at - 1]?.name ? text : `[${name}]\n${text}`))
        .join("\n");
    },
  };
}
