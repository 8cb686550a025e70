import { AgentError, type Context, counted, type ReadRequest, type ReadResult } from "#plugin-api";
import { textsOf } from "../detect.ts";
import { orDecline } from "../tables/write.ts";
import { findFact } from "./find.ts";
import { overview } from "./overview.ts";
import { type Log, readLog } from "./patterns.ts";
import { queryLog } from "./query.ts";

const OVERVIEW_TOKENS = 2000;
const QUERY_SHARE = 0.6;
/** Left alone, a small model walks through every heading, and adds a page of general advice. */
const BRIEFLY =
  "Unless I have asked for more, answer in a few sentences: say what goes wrong most often, and then what else is serious, in the words of the entries and with their counts.";
/** Trouble in general, with no condition, of which a query would give hundreds of like lines. "Every" or "all" gets those. */
const ASKS_FOR_TROUBLE =
  /^(?:(?:list|show|give|tell|me|what|which|are|were|the|any|there|in|of|this|that|logs?|file|briefly|short|please|and|main|kinds?|errors?|problems?|failures?|warnings?|issues?)\b\W*)+$/i;
const AS_KINDS = "List the kinds that I asked for, the commonest first, each in one short line with its count.";

async function folded(ctx: Context, prompt: string, room: number, log: Log): Promise<ReadResult> {
  const { entries, patterns } = log;
  const { text, shown, isWhole } = await overview(ctx, log, prompt, Math.min(OVERVIEW_TOKENS, room));
  const read = isWhole ? "all of those" : shown < patterns.length ? `${shown} of those` : "a part of each";
  const note = `Its ${entries.length} entries were folded into ${counted(patterns.length, "pattern")}, and the model read ${read}.`;
  return { text, note, isWhole };
}

const tryQuery = (ctx: Context, request: ReadRequest, log: Log): Promise<ReadResult | undefined> =>
  queryLog(ctx, request, log).catch((error) => {
    if (!(error instanceof AgentError && error.code === "model_failed")) throw error;
    return undefined;
  });

/** Where it is not known what the prompt needs, the model gets both the overview and the result of its query. */
async function foldedAndQueried(ctx: Context, request: ReadRequest, log: Log): Promise<ReadResult> {
  const { prompt, maxTokens } = request;
  // In this order, the overview's garbage is gone before the table takes its memory.
  const first = await folded(ctx, prompt, Math.min(OVERVIEW_TOKENS / 2, maxTokens * (1 - QUERY_SHARE)), log);
  const queried = await tryQuery(ctx, { ...request, maxTokens: maxTokens * QUERY_SHARE }, log);
  if (!queried) return first;
  return {
    ...queried,
    answer: undefined,
    checkReply: undefined,
    text: `${first.text}\n\n${queried.text}`,
    note: `${first.note} ${queried.note}`,
  };
}

export async function readLogs(request: ReadRequest, ctx: Context): Promise<ReadResult | undefined> {
  const { prompt, maxTokens, scope, purpose } = request;
  const log = await readLog(textsOf(request), ctx.signal);
  if (scope === "overview" || !prompt || purpose !== "answer")
    return { ...(await folded(ctx, prompt, maxTokens, log)), advice: BRIEFLY };
  if (scope === "every" && ASKS_FOR_TROUBLE.test(prompt))
    return { ...(await folded(ctx, prompt, maxTokens, log)), advice: AS_KINDS };
  if (scope === "figure" || scope === "every") return orDecline(request, ctx, queryLog(ctx, request, log));
  if (!scope) return foldedAndQueried(ctx, request, log);
  const found = await findFact(ctx, request, log);
  // What no entry says may be among the values of many.
  return (found.isUnanswered && (await tryQuery(ctx, request, log))) || found;
}
