import { counted } from "../../base/text.ts";
import type { Input } from "../../core/messages.ts";
import type { RunContext } from "../../core/run-context.ts";
import type { Scope } from "../../core/task.ts";
import { askFor, attempt } from "../ask.ts";
import { asAttachments, type Digest, type Reduction, textsOf } from "../digest.ts";
import { whole } from "./describe.ts";
import { type Pattern, patternsOf } from "./log.ts";
import { lookUp, wordsIn } from "./lookup.ts";
import { entryCount, overview, relevantTo } from "./overview.ts";

const OVERVIEW_TOKENS = 2400;
/** Where the model is to search, the overview only shows it how the lines are worded. */
const GUIDE_TOKENS = 1300;
const LOOKUP_TOKENS = 700;
const LIST_TOKENS = 2000;
const SEARCH_TOKENS = 60;
const MOST_SEARCHES = 2;
const MOST_RARE = 2;
/** Left alone, a small model walks through every heading, and adds a page of general advice. */
const BRIEFLY =
  "Unless I have asked for more, answer in a few sentences: say what the most serious entries are, in their own words, and how often they came.";

/** An address, a code or a quotation in the prompt is sure to be meant as it is written. */
const literalsIn = (prompt: string): string[] => [
  ...[...prompt.matchAll(/"([^"]+)"|(?<!\w)'([^']+)'/g)].flatMap(([, double, single]) =>
    wordsIn(double ?? single ?? ""),
  ),
  ...wordsIn(prompt)
    .filter((word) => /\d/.test(word) && word.length > 2)
    .map((word) => word.replace(/^(\d+)s$/, "$1")),
];

function digestOf(patterns: Pattern[], shown: number, text: string, searches: string[] = []): Digest {
  const folded = `Its ${entryCount(patterns)} entries were folded into ${counted(patterns.length, "pattern")}`;
  const searched = searches.length > 0 ? ` A search found that ${searches.join(", and that ")}.` : "";
  const note = `${folded}, and the model read ${shown === patterns.length ? "all" : shown} of those.${searched}`;
  return { attachments: asAttachments(text), note, isWhole: shown === patterns.length };
}

async function excerpt(context: RunContext, input: Input, room: number): Promise<Digest> {
  const { prompt } = input;
  const patterns = await patternsOf(textsOf(input), context.run.signal);
  const words = literalsIn(prompt);
  const found =
    words.length > 0 ? await lookUp(context, patterns, { words }, Math.min(LOOKUP_TOKENS, room / 3)) : undefined;
  const budget = Math.min(OVERVIEW_TOKENS, room) - context.meter.text(found?.text ?? "");
  const { text, shown } = await overview(context, patterns, prompt, budget);
  return digestOf(patterns, shown, found ? `${text}\n\n${found.text}` : text, found && [found.said]);
}

/** The entries that match the question best, if they are one-offs. A model that sees one searches for its answer instead. */
async function rareMatch({ run }: RunContext, patterns: Pattern[], prompt: string): Promise<string[]> {
  const [best] = await relevantTo(patterns, prompt, run.signal);
  return best && best.entries.length <= MOST_RARE ? best.entries.map(whole) : [];
}

async function read(context: RunContext, input: Input, room: number, scope?: Scope): Promise<Digest> {
  const { prompt } = input;
  if (scope === "overview") return { ...(await excerpt(context, input, room)), answerAdvice: BRIEFLY };
  const patterns = await patternsOf(textsOf(input), context.run.signal);
  const { text: guide, shown } = await overview(context, patterns, prompt, Math.min(GUIDE_TOKENS, room * 0.6));
  const searches: string[] = [];
  const listsAll = scope === "every";
  const rare = scope === "figure" ? [] : await rareMatch(context, patterns, prompt);
  // No one word finds all that is wrong, and the overview has that.
  const opening = scope === "fact" || scope === "figure" ? "" : `${guide}\n\n`;
  let tried = "";
  while (searches.length < MOST_SEARCHES) {
    const order = `To answer the question below, you can search this log for the lines that contain some words. Give the few words that every line it asks about contains, spelt as in the log, as {"words":"…"}.${tried}\nQuestion: ${prompt}`;
    const chosen = await askFor(context, { prompt: order, attachments: asAttachments(guide) }, "words", SEARCH_TOKENS);
    const sure = tried ? [] : literalsIn(prompt);
    const words = [...sure, ...wordsIn(chosen || prompt)];
    const found = await lookUp(
      context,
      patterns,
      { words, listsAll, sure },
      Math.min(listsAll ? LIST_TOKENS : LOOKUP_TOKENS, room - context.meter.text(opening)),
    );
    searches.push(found.said);
    const digest = digestOf(
      patterns,
      shown,
      `${opening}A search of the whole log:\n${found.text}${rare
        .filter((line) => !found.text.includes(line))
        .map((line) => `\nAnother entry: ${line}`)
        .join("")}`,
      searches,
    );
    const reply = found.isEmpty ? undefined : await attempt(context, digest.attachments, prompt);
    if (reply && listsAll && found.isCut)
      return {
        ...digest,
        ...reply,
        isWhole: false,
        note: `${digest.note} They have more values than the model was shown, so a list may lack some.`,
      };
    if (reply) return { ...digest, ...reply };
    tried = `\nA search for "${chosen}" did not help, so give other words.`;
  }
  return digestOf(
    patterns,
    shown,
    `${guide}\n\nSearches of the whole log found that ${searches.join(", and that ")}.`,
    searches,
  );
}

export const fold: Reduction = { excerpt, read };
