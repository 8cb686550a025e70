import { AgentError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import type { Input } from "../../core/messages.ts";
import type { RunContext } from "../../core/run-context.ts";
import type { Scope } from "../../core/task.ts";
import { asAttachments, type Digest, type Reduction, textsOf } from "../digest.ts";
import { findFact } from "./find.ts";
import { overview } from "./overview.ts";
import { type Log, readLog } from "./patterns.ts";
import { queryLog } from "./query.ts";

const OVERVIEW_TOKENS = 2000;
const QUERY_SHARE = 0.6;
/** Left alone, a small model walks through every heading, and adds a page of general advice. */
const BRIEFLY =
  "Unless I have asked for more, answer in a few sentences: say what the most serious entries are, in their own words, and how often they came.";

async function folded(context: RunContext, { prompt }: Input, room: number, log: Log): Promise<Digest> {
  const { entries, patterns } = log;
  const { text, shown } = await overview(context, log, prompt, Math.min(OVERVIEW_TOKENS, room));
  const isWhole = shown === patterns.length;
  const note = `Its ${entries.length} entries were folded into ${counted(patterns.length, "pattern")}, and the model read ${isWhole ? "all" : shown} of those.`;
  return { attachments: asAttachments(text), note, isWhole };
}

const tryQuery = (context: RunContext, input: Input, room: number, log: Log): Promise<Digest | undefined> =>
  queryLog(context, input, room, log).catch((error) => {
    if (!(error instanceof AgentError && error.code === "model_failed")) throw error;
    return undefined;
  });

/** Where it is not known what the prompt needs, the model gets both the overview and the result of its query. */
async function foldedAndQueried(context: RunContext, input: Input, room: number, log: Log): Promise<Digest> {
  // In this order, the overview's garbage is gone before the table takes its memory.
  const digest = await folded(context, input, Math.min(OVERVIEW_TOKENS / 2, room * (1 - QUERY_SHARE)), log);
  const queried = await tryQuery(context, input, room * QUERY_SHARE, log);
  if (!queried) return digest;
  return {
    ...queried,
    answer: undefined,
    settle: undefined,
    attachments: [...digest.attachments, ...queried.attachments],
    note: `${digest.note} ${queried.note}`,
  };
}

async function read(context: RunContext, input: Input, room: number, scope?: Scope): Promise<Digest> {
  const log = await readLog(textsOf(input), context.run.signal);
  if (scope === "overview" || !input.prompt)
    return { ...(await folded(context, input, room, log)), answerAdvice: BRIEFLY };
  if (scope === "figure" || scope === "every") return queryLog(context, input, room, log);
  if (!scope) return foldedAndQueried(context, input, room, log);
  const found = await findFact(context, input, room, log);
  // What no entry says may be among the values of many.
  return (found.isUnanswered && (await tryQuery(context, input, room, log))) || found;
}

export const fold: Reduction = {
  excerpt: async (context, input, room) =>
    folded(context, input, room, await readLog(textsOf(input), context.run.signal)),
  read,
};
