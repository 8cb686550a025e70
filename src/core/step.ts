import { asPatch } from "../base/fields.ts";
import { precedentOf } from "./call/repeats.ts";
import { resolveCall, resolveName, toToolCall, wakeFor } from "./call/resolve.ts";
import { withinBudget } from "./context/budget.ts";
import { TooLong } from "./context/too-long.ts";
import { listenerOf } from "./generate.ts";
import { patchThrough, runHook } from "./hooks.ts";
import type { Message, ModelCall } from "./messages.ts";
import { type ModelReply, type ModelRequest, muted, type ReplyListener } from "./model.ts";
import type { Narrowing, Reply, Request } from "./plugin.ts";
import type { Run } from "./run.ts";
import type { RunContext } from "./run-context.ts";
import type { Tool, ToolCall } from "./tools.ts";

/** `isOpen` is for a reply that may be sent back, so that its text is not yet the answer. */
export type PlannedRequest = Omit<ModelRequest, "listener"> & { isOpen?: boolean };

/** A reply after every `afterModel`. `retry` is what a plugin wants the model told before it tries again. */
export type ReviewedReply = Omit<ModelReply, "calls"> & { calls: ModelCall[]; retry?: string };

/** Gets a reply to a request that has passed the hooks. The native way is to send it as it is. */
export type Asker = (request: ModelRequest, narrowing: Narrowing) => Promise<ModelReply>;

const ONLY_THE_ANSWER =
  "Answer directly, with no preamble, recap or offer. Keep an explanation to one or two sentences.";

/** A step on the conversation as it stands. */
export function takeTurn(
  context: RunContext,
  { advice: onTools, ...planned }: Omit<PlannedRequest, "messages"> & { advice?: string },
  asker?: Asker,
): Promise<ReviewedReply> {
  const { conversation, settings, model } = context;
  const isPlain = planned.tools.length === 0 && !settings.answerFormat;
  const isBrief = !settings.isChat && !conversation.hasAdvice && settings.uses("brevity");
  const advice = isPlain ? isBrief && ONLY_THE_ANSWER : onTools;
  // A system prompt takes the place of the model's own, so that one is said again.
  const system: Message[] =
    advice && conversation.messages[0]?.role !== "system"
      ? [{ role: "system", text: [model.system, advice].filter(Boolean).join("\n\n") }]
      : [];
  const endsWithBlock = isPlain && settings.wantsCode;
  return withinBudget(context, planned.tools.length > 0, () =>
    takeStep(context, { ...planned, endsWithBlock, messages: [...system, ...conversation.messages] }, asker),
  );
}

/** One reply of the model's, with the hooks around it. */
export async function takeStep(
  context: RunContext,
  { isOpen, ...planned }: PlannedRequest,
  asker: Asker = (request) => context.model.reply(request),
): Promise<ReviewedReply> {
  const { run, settings, model, plugins } = context;
  run.step++;
  const { messages, tools, ...narrowing } = await beforeModel(context, {
    messages: planned.messages,
    tools: planned.tools,
  });
  const { mustCall } = narrowing;
  Object.assign(context.conversation, { offered: tools, sent: messages });
  await run.checkpoint();
  // An old server would cut it, whatever we ask. The margin is for the estimate's error, where a refusal can be expected.
  const tokens = context.meter.request(messages, tools);
  if (tokens > model.contextSize * (model.traits?.mayCut ? 1 : 1.5)) throw new TooLong(model.contextSize, tokens);

  const isReviewed = plugins.some((plugin) => plugin.afterModel || plugin.wrapModel);
  const live = streamTo(run, tools.length === 0 && !isReviewed && !isOpen);
  // An answer in a format is shown once it has been checked.
  if (settings.answerFormat || settings.wantsCode || context.isMuted) live.text = () => {};
  const asOffered = (tool: Tool): Tool => tools.find(({ name }) => name === tool.name) ?? tool;
  const decoding = planned.decoding ?? (mustCall?.length && tools.length > 0 ? { mustCall } : undefined);
  const request: ModelRequest = {
    think: settings.think,
    ...planned,
    messages,
    tools,
    decoding: typeof decoding === "object" ? { mustCall: decoding.mustCall.map(asOffered) } : decoding,
    isTool: (name) => resolveName(context, name) !== undefined,
    isRepeat: (call) => !!precedentOf(context, call),
    listener: isReviewed ? muted(live) : live,
  };
  const raw = await asker(request, narrowing);
  const resolved = { ...raw, calls: raw.calls.map((call) => resolveCall(context, call)) };
  if (raw.isSecondTry) for (const { id } of resolved.calls) run.secondTries.add(id);
  if (!isReviewed) return resolved;

  for (const call of resolved.calls) await wakeFor(context, call);
  const reply = await afterModel(context, resolved);
  if (reply.retry === undefined) {
    live.thinking(reply.thinking);
    live.text(reply.text);
  }
  return reply;
}

function streamTo(run: Run, final: boolean): ReplyListener {
  return {
    ...listenerOf(run),
    text: (delta) => void (delta && run.emit({ type: "text", delta, step: run.step, final })),
    thinking: (delta) => void (delta && run.emit({ type: "thinking", delta, step: run.step })),
    retry(code, message) {
      if (code && message) run.notice(code, message);
      run.step++;
    },
  };
}

/** The request as the plugins would have it. They get copies, so that an edit in place changes this request only. */
export function beforeModel(context: RunContext, { messages, tools, isAside }: Request): Promise<Request & Narrowing> {
  const copy = {
    ...(isAside && { isAside }),
    messages: messages.map((message) => ({ ...message })),
    tools: tools.map((tool) => ({ ...tool })),
  };
  return patchThrough<Request & Narrowing>(
    context,
    "beforeModel",
    copy,
    {
      messages: "list",
      tools: "list",
      mustCall: "list",
      mayCall: "list",
      isAside: "boolean",
      seeksFact: "boolean",
      hasRead: "boolean",
    },
    async (plugin, request, ctx) => {
      const patch = await plugin.beforeModel?.(request, ctx);
      if (patch?.messages?.some?.(({ text }) => typeof text !== "string")) throw new Error("a message has no `text`");
      return patch;
    },
  );
}

async function afterModel(context: RunContext, raw: ReviewedReply): Promise<ReviewedReply> {
  const { toolbox } = context;
  const toModelCall = ({ id, server, tool, arguments: args }: ToolCall): ModelCall => ({
    id: id ?? context.run.newCallId(),
    name: toolbox.find(`${server}/${tool}`)?.name ?? tool,
    arguments: args ?? {},
  });
  let reply: Reply = { text: raw.text, calls: raw.calls.map((call) => toToolCall(call, toolbox.find(call.name))) };
  for (const plugin of context.plugins) {
    const fields = { text: "string", calls: "list", retry: "string" } as const;
    const patch = await runHook(context, plugin, "afterModel", async (ctx) =>
      asPatch<Reply & { retry: string }>(await plugin.afterModel?.(reply, ctx), fields),
    );
    if (patch?.retry !== undefined) return { ...raw, text: reply.text, calls: [], retry: patch.retry };
    reply = { ...reply, ...patch };
  }
  return { ...raw, text: reply.text, calls: reply.calls.map(toModelCall) };
}
