import { AgentError } from "../base/errors.ts";
import { type Input, userMessage } from "../core/messages.ts";
import type { Answer } from "../core/run.ts";
import type { RunContext } from "../core/run-context.ts";
import { beforeModel } from "../core/step.ts";
import type { Tool } from "../core/tools.ts";
import { type Part, splitIntoParts } from "./pieces.ts";

/** For what is said around a part or the findings. */
const FRAME_TOKENS = 80;
const LEAST_ROOM = 64;
export const CHOICES = "--overflow head or --overflow tail to keep one end, a larger --num-ctx, or less input";

/** How an input will be read. */
export interface Plan {
  /** Of the first request, were the input sent whole. */
  tokens: number;
  tools: Tool[];
  /** Only when it does not fit. */
  overflow?: { room: number; parts: Part[]; partSize: number };
}

/** `tightness` below 1 leaves more room, for when the server has refused what the estimate allowed. */
export async function planInput(context: RunContext, input: Input, tightness = 1): Promise<Plan> {
  const { conversation, meter, model, settings, toolbox } = context;
  const system = conversation.messages.filter(({ role }) => role === "system");
  const limit = Math.floor(context.promptLimit * tightness);
  const whole = meter.request([...system, userMessage(input)], []);
  const sizeOf = (tools: Tool[]): number => meter.request([], tools);
  const fitsAnyway = whole + sizeOf(toolbox.offered) <= limit && !settings.isDryRun;
  const tools = fitsAnyway
    ? toolbox.offered
    : (await beforeModel(context, { messages: [...system, userMessage(input)], tools: toolbox.offered })).tools;
  const plan = { tokens: whole + sizeOf(tools), tools };
  if (plan.tokens <= limit || input.attachments.every(({ text }) => text === "")) return plan;
  const pictures = input.attachments.filter(({ images }) => images?.length);
  const bare = { ...input, attachments: pictures.map((attachment) => ({ ...attachment, text: "" })) };
  const forPart = limit - FRAME_TOKENS - meter.request([...system, userMessage(bare)], []);
  const room = forPart - sizeOf(tools);
  // When it is not the material that is too long, cutting that cannot help. The server has the last word then.
  if (room < LEAST_ROOM && plan.tokens <= model.contextSize) return plan;
  if (room < LEAST_ROOM)
    throw tooLong(context, plan, "The prompt and the tools leave no room. Raise --num-ctx, or offer fewer tools.");
  // A mapped part's answer may be as long as the part.
  const partSize =
    settings.overflow === "map"
      ? Math.min(forPart, model.contextSize * 0.35, (settings.maxTokens ?? Infinity) * 0.6)
      : forPart;
  const parts = await splitIntoParts(input.attachments, partSize, meter, context.run.signal);
  return { ...plan, overflow: { room, partSize, parts } };
}

function tooLong({ model, promptLimit }: RunContext, { tokens }: Plan, advice: string): AgentError {
  const sizes = `The input is about ${tokens} tokens, and a context of ${model.contextSize} has room for ${promptLimit}.`;
  return new AgentError("input_too_long", `${sizes} ${advice}`);
}

/** Throws unless the plan can be carried out. */
export function checkPlan(context: RunContext, input: Input, plan: Plan): void {
  const { overflow: mode, maxParts } = context.settings;
  const count = plan.overflow?.parts.length;
  if (count === undefined || mode === "head" || mode === "tail") return;
  if (mode === "fail") throw tooLong(context, plan, `Use --overflow combine to read it in parts, ${CHOICES}.`);
  if (mode === "map" && context.settings.answerFormat) {
    const advice = "Use --overflow combine for one answer, or --each for one a line.";
    throw new AgentError(
      "usage",
      `--overflow map gives an answer for each part, but --schema and --choice ask for one. ${advice}`,
    );
  }
  if (input.prompt === "")
    throw tooLong(context, plan, `To read it in parts, give an instruction as the prompt. Or use ${CHOICES}.`);
  if (count > maxParts) {
    const advice = `That is ${count} parts, and a CPU may need minutes for each. Use --max-parts ${count} to read them all, with --overflow combine or map; or ${CHOICES}.`;
    throw tooLong(context, plan, advice);
  }
}

/** `--dry-run`: the plan is the answer, and the exit code says whether a real run would start. */
export async function describePlan(context: RunContext, input: Input): Promise<Answer> {
  const { run, model, settings } = context;
  const plan = await planInput(context, input);
  const isSplit = settings.overflow !== "head" && settings.overflow !== "tail";
  const parts = (isSplit && plan.overflow?.parts.length) || 1;
  const tools = plan.tools.map(({ name }) => name);
  await Promise.try(() => checkPlan(context, input, plan)).catch((error) => run.fail(error));
  return {
    text: `tokens: about ${plan.tokens}\ncontext: ${model.contextSize}\nparts: ${parts}\ntools: ${tools.join(", ") || "none"}`,
    plan: { tokens: plan.tokens, context: model.contextSize, parts, tools },
  };
}
