import { AgentError } from "../base/errors.ts";
import { suggestion } from "../base/text.ts";
import { type Input, userMessage } from "../core/messages.ts";
import type { Scope } from "../core/reader.ts";
import { WAYS, type Way } from "../core/reader.ts";
import type { RunContext } from "../core/run-context.ts";
import { beforeModel } from "../core/step.ts";
import type { Tool } from "../core/tools.ts";
import type { Part } from "./pieces.ts";
import type { Route } from "./routes.ts";

/** For what is said around a part or the findings. */
const FRAME_TOKENS = 80;
const LEAST_ROOM = 64;
/** The rest of a part goes to the numbers of its lines. */
const NUMBERED_SHARE = 0.75;
export const CHOICES = "--overflow head or --overflow tail to keep one end, a larger --num-ctx, or less input";

/** How an input is read that is not sent as it came. */
export interface Overflow {
  way: Way;
  scope?: Scope;
  /** The most tokens that the last request may have of it. */
  room: number;
  /** It could be sent whole, and is only better read this way. */
  fits?: boolean;
  /** Empty unless the model reads it in parts. */
  parts: Part[];
  partSize: number;
}

export interface Plan {
  /** Of the first request, were the input sent whole. */
  tokens: number;
  tools: Tool[];
  overflow?: Overflow;
}

function checkWay({ settings, plugins }: RunContext): void {
  const ways = [...new Set([...WAYS, ...plugins.flatMap(({ readers = [] }) => readers.map(({ name }) => name))])];
  if (ways.includes(settings.overflow)) return;
  const hint = suggestion(settings.overflow, ways);
  throw new AgentError("usage", `--overflow takes ${ways.join(", ")}, and not "${settings.overflow}".${hint}`);
}

/**
 * Gives one plan, or in a dry run each that may be taken. `tightness` below 1 leaves more room, for when the server has
 * refused what the estimate allowed.
 */
export async function planInput(context: RunContext, input: Input, tightness = 1): Promise<[Plan, ...Plan[]]> {
  const { conversation, meter, settings, toolbox } = context;
  checkWay(context);
  const system = conversation.messages.filter(({ role }) => role === "system");
  const limit = Math.floor(context.promptLimit * tightness);
  const whole = meter.request([...system, userMessage(input)], []);
  const sizeOf = (tools: Tool[]): number => meter.request([], tools);
  const offered = context.run.startsWithoutTools ? [] : toolbox.offered;
  const fitsAnyway = whole + sizeOf(offered) <= limit && !settings.isDryRun;
  const tools = fitsAnyway
    ? offered
    : (await beforeModel(context, { messages: [...system, userMessage(input)], tools: offered, isAside: true })).tools;
  const plan = { tokens: whole + sizeOf(tools), tools };
  if (input.attachments.every(({ text }) => text === "")) return [plan];
  const routes = await (await import("./routes.ts")).chooseRoutes(context, input, plan.tokens <= limit);
  const plans: Plan[] = [];
  for (const route of routes)
    if (route === routes.find(({ way }) => way === route.way))
      plans.push(await planRoute(context, input, plan, route, limit));
  return plans as [Plan];
}

async function planRoute(
  context: RunContext,
  input: Input,
  plan: Plan,
  { way, scope }: Route,
  limit: number,
): Promise<Plan> {
  if (!way) return plan;
  const { conversation, meter, model, settings } = context;
  const system = conversation.messages.filter(({ role }) => role === "system");
  const pictures = input.attachments.filter(({ images }) => images?.length);
  const bare = { ...input, attachments: pictures.map((attachment) => ({ ...attachment, text: "" })) };
  const forPart = limit - FRAME_TOKENS - meter.request([...system, userMessage(bare)], []);
  const room = forPart - meter.request([], plan.tools);
  // When it is not the material that is too long, cutting that cannot help. The server has the last word then.
  if (room < LEAST_ROOM && plan.tokens <= model.contextSize) return plan;
  if (room < LEAST_ROOM)
    throw tooLong(context, plan, "The prompt and the tools leave no room. Raise --num-ctx, or offer fewer tools.");
  // A mapped part's answer may be as long as the part.
  const partSize =
    way === "map"
      ? Math.min(forPart, model.contextSize * 0.35, (settings.maxTokens ?? Infinity) * 0.6)
      : forPart * (way === "pick" ? NUMBERED_SHARE : 1);
  const parts = ["pick", "combine", "map"].includes(way)
    ? await (await import("./pieces.ts")).splitIntoParts(input.attachments, partSize, meter, context.run.signal)
    : [];
  return { ...plan, overflow: { way, scope, room, fits: plan.tokens <= limit, partSize, parts } };
}

function tooLong({ model, promptLimit }: RunContext, { tokens }: Plan, advice: string): AgentError {
  const sizes = `The input is about ${tokens} tokens, and a context of ${model.contextSize} has room for ${promptLimit}.`;
  return new AgentError("input_too_long", `${sizes} ${advice}`);
}

/** Throws unless the plan can be carried out. */
export function checkPlan(context: RunContext, input: Input, plan: Plan): void {
  const { maxParts } = context.settings;
  const { way: mode, parts: { length: count } = [] } = plan.overflow ?? {};
  if (mode === undefined || mode === "head" || mode === "tail") return;
  if (mode === "fail")
    throw tooLong(context, plan, `Use --overflow auto to have it searched or read in parts, ${CHOICES}.`);
  if (mode === "map" && context.settings.answerFormat) {
    const advice = "Use --overflow combine for one answer, or --each for one a line.";
    throw new AgentError(
      "usage",
      `--overflow map gives an answer for each part, but --schema and --choice ask for one. ${advice}`,
    );
  }
  if (mode === "map" && context.settings.wantsCode)
    throw tooLong(
      context,
      plan,
      "It would be rewritten in parts, but --code asks for one block. Drop --code, or raise --num-ctx.",
    );
  if (input.prompt === "")
    throw tooLong(context, plan, `To read it in parts, give an instruction as the prompt. Or use ${CHOICES}.`);
  if (count > maxParts) {
    const advice = `That is ${count} parts, and a CPU may need minutes for each. Use --max-parts ${count} to read them all; --overflow search if the answer stands in one place; or ${CHOICES}.`;
    throw tooLong(context, plan, advice);
  }
}
