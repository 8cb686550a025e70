// What a guided model may do next.
import type { Context, Narrowing, Request, Tool } from "#plugin-api";
import { asksToCheck, filesIn, ordersIn } from "./intent.ts";
import { intent, isSmall, type Job, namedIn, openOrders, succeeded } from "./job.ts";
import { isOrientation } from "./survey.ts";
import { changes, fileReader, looks, pathKey, wordsOfName } from "./tool-kinds.ts";
import { speaksOfTool, type Topic, topicOf } from "./topic.ts";

const LONGEST_REWRITTEN = 600;
/** What a file holds is of no use for these. */
const HANDLES_WHOLE = /^(move|rename|delete|commit|stage|unstage)\b/i;

/** The model is asked once, and only if it is small and the prompt's own words leave it open. */
export function topic(job: Job, ctx: Context): Promise<Topic | undefined> | undefined {
  // Each record of a batch would pay for it again.
  if (!isSmall(ctx) || ctx.line !== undefined || !job.prompt || intent(job) === "change") return undefined;
  if (namedIn(job).length > 0 || filesIn(job.prompt).length > 0 || speaksOfTool(job.prompt, ctx)) return undefined;
  job.topic ??= topicOf(job.prompt, ctx);
  return job.topic;
}

/** A change to a file or a table takes a tool that can be told of one, or else one that the prompt speaks of. */
function fitsOrder(job: Job, tools: Tool[]): (tool: Tool) => boolean {
  const takesPlace = ({ inputSchema }: Tool): boolean =>
    Object.keys(inputSchema.properties ?? {}).some((key) =>
      /path|file|folder|dir|source|table|query|sql|statement/i.test(key),
    );
  const words = new Set(job.prompt.toLowerCase().match(/\p{L}{4,}/gu));
  const isSpokenOf = (tool: Tool): boolean =>
    !words.isDisjointFrom(
      new Set(`${tool.server} ${tool.tool} ${tool.description}`.toLowerCase().match(/\p{L}{4,}/gu)),
    );
  const canTell = namedIn(job).length > 0 && tools.some((tool) => changes(tool) && takesPlace(tool));
  const mayLeave = /\b(check ?(\w+ )?out|switch|reset|unstage|undo|revert|branch)/i.test(job.prompt);
  // No other change needs these first, and they may put it in the wrong place.
  const leaves = (tool: Tool): boolean => wordsOfName(tool).some((word) => /^(checkout|reset)$/.test(word));
  return (tool) => (mayLeave || !leaves(tool)) && (!canTell || takesPlace(tool) || isSpokenOf(tool));
}

/** Left alone, a small model writes what it imagines a file to hold. */
function readFirst(job: Job, tools: Tool[], ctx: Context): Narrowing | undefined {
  if (job.calls.length > 0) return undefined;
  const { orders } = ordersIn(job.prompt);
  const reader = fileReader(tools);
  const needsContent = namedIn(job).some(
    (name) => filesIn(name).length > 0 && !orders.some((order) => HANDLES_WHOLE.test(order) && order.includes(name)),
  );
  return reader && needsContent && ctx.runsAtOnce(reader) ? { mustCall: [reader] } : undefined;
}

/** Told to check something and then act, a small model only acts. */
function checkFirst({ calls, prompt }: Job, tools: Tool[]): Narrowing | undefined {
  const reads = tools.filter(looks);
  return calls.length === 0 && asksToCheck(prompt) && reads.length > 0 ? { mustCall: reads } : undefined;
}

/** An edit needs a text to replace, and a small model that adds to a file finds none. A short one it can write anew. */
function withoutEdits(job: Job, { messages }: Request, tools: Tool[]): Tool[] {
  const read = messages.find(({ role }) => role === "tool");
  const onlyAdds = ordersIn(job.prompt).orders.every((order) => /^(add|append)\b/i.test(order));
  const onFile = (verb: string): Tool[] =>
    tools.filter((tool) => wordsOfName(tool).includes(verb) && pathKey(tool.inputSchema.properties));
  if (!onlyAdds || !read || read.text.length > LONGEST_REWRITTEN || onFile("write").length === 0) return tools;
  return tools.filter((tool) => !onFile("edit").includes(tool));
}

function towardsChange(job: Job, tools: Tool[]): Narrowing {
  const fits = fitsOrder(job, tools);
  // Once it has looked, a model that is asked for a next step would go on to every other way of looking.
  const used = succeeded(job).filter(looks);
  const isUsed = (tool: Tool): boolean => used.some((call) => call.server === tool.server && call.tool === tool.tool);
  const isOwn = (tool: Tool): boolean => used.some(({ server }) => server === tool.server);
  return { mayCall: tools.filter((tool) => (looks(tool) ? isUsed(tool) || !isOwn(tool) : fits(tool))) };
}

/** Many servers give no hints, and guided steps go by them. Approvals see the server's own. */
const withHint = (tool: Tool): Tool =>
  looks(tool) || changes(tool) ? { ...tool, annotations: { ...tool.annotations, readOnlyHint: looks(tool) } } : tool;

export async function lead(job: Job, request: Request, ctx: Context): Promise<Partial<Request> & Narrowing> {
  if (request.tools.length === 0) return {};
  // A later turn of a chat means what the earlier ones make it mean.
  const isOpening = request.messages.every(({ role }) => role !== "assistant");
  if (isOpening && (await topic(job, ctx)) === "general")
    return { tools: [], messages: request.messages.filter(({ text }) => !isOrientation(text)) };
  const usable = request.tools.filter((tool) => !/\bdeprecated\b/i.test(tool.description)).map(withHint);
  const harmless = usable.filter((tool) => !changes(tool));
  // Results may answer one of two questions, and seem to answer all.
  const isSingle = !/\b(and|also|then|additionally|all|every|each)\b|\?.*\?/is.test(job.prompt);
  const wanted = intent(job);
  if (wanted === "question") return { tools: harmless, seeksFact: isSingle };
  // Those that change something come last, so that the others stay cached from a question.
  const tools = [...harmless, ...usable.filter(changes)];
  const first = readFirst(job, tools, ctx) ?? (job.hasMaterial ? undefined : checkFirst(job, tools));
  if (wanted !== "change" || !ctx.tools.some(changes)) return { tools, ...first };
  if (openOrders(job, ctx).length > 0)
    return { tools, ...(first ?? towardsChange(job, withoutEdits(job, request, tools))) };
  // Asked for a next step, a small model always finds one. Asked whether it is done, it always is. So the host counts.
  const { rest } = ordersIn(job.prompt);
  if (rest === "nothing") return { tools: [] };
  if (rest === "unknown") return { tools };
  // What is asked for after the changes must be looked up, and not reckoned from before them.
  const looking = tools.filter(looks);
  return succeeded(job).slice(-1).every(looks) ? { tools, mayCall: looking } : { tools, mustCall: looking };
}
