import { duration } from "../base/text.ts";
import type { Input } from "../core/messages.ts";
import type { Answer } from "../core/run.ts";
import type { RunContext } from "../core/run-context.ts";
import { tokensIn } from "./digest.ts";
import { checkPlan, type Plan, planInput } from "./plan.ts";
import { reductionOf } from "./ways.ts";

/** What a reply is taken to be, where its length does not follow from the input's. */
const REPLY_TOKENS = 100;

/** A search that finds its answer in the first passages is assumed. */
async function tokensRead(context: RunContext, input: Input, { tokens, overflow }: Plan): Promise<number> {
  if (!overflow || overflow.parts.length > 0) return tokens;
  const { way, room } = overflow;
  if (way === "fail") return 0;
  const frame = tokens - tokensIn(context, input.attachments);
  const reduction = await reductionOf(context, way);
  const digest = await reduction?.glance(context, input, room);
  return frame + (digest ? tokensIn(context, digest.attachments) : room);
}

/** `--dry-run`: the plan is the answer, and the exit code says whether a real run would start. */
export async function describePlan(context: RunContext, input: Input): Promise<Answer> {
  const { run, model } = context;
  const plan = await planInput(context, input);
  const { tokens, overflow } = plan;
  const [way, parts] = [overflow?.way ?? "whole", overflow?.parts.length || 1];
  const tools = plan.tools.map(({ name }) => name);
  await Promise.try(() => checkPlan(context, input, plan)).catch((error) => run.fail(error));
  const read = await tokensRead(context, input, plan);
  const written = way === "map" ? read : parts * REPLY_TOKENS;
  const { speed } = model;
  const seconds = speed && Math.ceil(read / speed.reads + written / speed.writes);
  const time = speed
    ? `about ${duration((seconds ?? 0) * 1000)}, at ${Math.round(speed.reads)} tokens a second`
    : "unknown, until this model has read a long prompt";
  const lines = [
    `tokens: about ${tokens}`,
    `context: ${model.contextSize}`,
    `parts: ${parts}`,
    `tools: ${tools.join(", ") || "none"}`,
    `way: ${way}`,
    `read: about ${read} tokens`,
    `time: ${time}`,
  ];
  return { text: lines.join("\n"), plan: { tokens, context: model.contextSize, parts, tools, way, read, seconds } };
}
