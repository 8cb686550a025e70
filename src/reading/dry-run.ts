import { counted, duration } from "../base/text.ts";
import type { Input } from "../core/messages.ts";
import type { Answer } from "../core/run.ts";
import type { RunContext } from "../core/run-context.ts";
import { tokensIn } from "./attachments.ts";
import { checkPlan, type Plan, planInput } from "./plan.ts";
import { readWith } from "./routes.ts";
import { REPLY_TOKENS, secondsFor } from "./time.ts";

interface Cost {
  way: string;
  parts: number;
  read: number;
  seconds?: number;
}

/** A search that finds its answer in the first passages is assumed. */
async function tokensRead(context: RunContext, input: Input, { tokens, overflow }: Plan): Promise<number> {
  if (!overflow || overflow.parts.length > 0) return tokens;
  const { way, room } = overflow;
  if (way === "fail") return 0;
  const frame = tokens - tokensIn(context, input.attachments);
  const result = await readWith(context, way, { ...input, maxTokens: room, purpose: "estimate", mayDecline: false });
  return frame + (result ? context.meter.text(result.text) : room);
}

async function costOf(context: RunContext, input: Input, plan: Plan): Promise<Cost> {
  const [way, parts] = [plan.overflow?.way ?? "whole", plan.overflow?.parts.length || 1];
  const read = await tokensRead(context, input, plan);
  const written = way === "map" ? read : parts * REPLY_TOKENS;
  return { way, parts, read, seconds: secondsFor(context, read, written) };
}

/** `--dry-run`: the plan is the answer, and the exit code says whether a real run could start. */
export async function describePlan(context: RunContext, input: Input): Promise<Answer> {
  const { run, model } = context;
  const plans = await planInput(context, input);
  const [{ tokens, tools: offered }] = plans;
  const tools = offered.map(({ name }) => name);
  const faults = await Promise.all(
    plans.map((plan) => Promise.try(() => checkPlan(context, input, plan)).catch((error) => error)),
  );
  if (faults.every(Boolean)) run.fail(faults[0]);
  const ways: Cost[] = [];
  for (const plan of plans) ways.push(await costOf(context, input, plan));
  const [cost] = ways as [Cost];
  const timeOf = ({ seconds = 0 }: Cost): string => `about ${duration(seconds * 1000)}`;
  const others = ways.slice(1).map((other, at) => {
    const time = model.speed ? `, ${timeOf(other)}` : "";
    const refusal = faults[at + 1] ? ", which is over --max-parts" : "";
    return `or ${other.way}: about ${other.read} tokens${time}, in ${counted(other.parts, "part")}${refusal}`;
  });
  const lines = [
    `tokens: about ${tokens}`,
    `context: ${model.contextSize}`,
    `parts: ${cost.parts}`,
    `tools: ${tools.join(", ") || "none"}`,
    `way: ${cost.way}`,
    `read: about ${cost.read} tokens`,
    `time: ${model.speed ? `${timeOf(cost)}, at ${Math.round(model.speed.reads)} tokens a second` : "unknown, until this model has read a long prompt"}`,
    ...others,
  ];
  return {
    text: lines.join("\n"),
    plan: { tokens, context: model.contextSize, tools, ...cost, ...(others.length > 0 && { ways }) },
  };
}
