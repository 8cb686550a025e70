import { newCallId, toToolCall, wakeFor } from "./calls.ts";
import { runHook } from "./hooks.ts";
import type { Message, ModelCall } from "./messages.ts";
import type { ModelReply, ModelRequest, ReplyListener } from "./model.ts";
import { muted, TooLong } from "./model.ts";
import type { Reply, Request } from "./plugin.ts";
import { asPatch } from "./shapes.ts";
import type { Task } from "./task.ts";
import type { Tool, ToolCall } from "./tools.ts";

/** A reply after every `afterModel`. `retry` is what a plugin wants the model told before it tries again. */
export type ReviewedReply = ModelReply & { retry?: string };

/** One request to the model, with the hooks around it. */
export async function takeStep(task: Task, planned: ModelRequest): Promise<ReviewedReply> {
  const { run, settings } = task;
  run.step++;
  const isTool = (name: string): boolean => resolveName(task, name) !== undefined;
  const request = await beforeModel(task, { ...planned, think: settings.think, isTool });
  task.conversation.offered = request.tools;
  await run.checkpoint();
  // Ollama before 0.12.6 would cut it, whatever we ask. The margin is for the estimate's error.
  const tokens = task.meter.request(request.messages, request.tools);
  if (tokens > task.model.contextSize * 1.5) throw new TooLong(task.model.contextSize, tokens);

  const isReviewed = task.plugins.some((plugin) => plugin.afterModel);
  const live = listenerFor(task, request.tools.length === 0 && !isReviewed);
  // A shaped answer is shown once it has been checked.
  if (settings.answerShape || task.isMuted) live.text = () => {};
  const raw = await task.model.reply(request, isReviewed ? muted(live) : live);
  const mended = { ...raw, calls: raw.calls.map((call) => withRealName(task, call)) };
  if (!isReviewed) return mended;

  for (const call of mended.calls) await wakeFor(task, call);
  const reply = await afterModel(task, mended);
  if (reply.retry === undefined) {
    live.thinking(reply.thinking);
    live.text(reply.text);
  }
  return reply;
}

/** The tools that a request with these messages would hold, after the plugins have chosen. */
export async function previewTools(task: Task, messages: Message[]): Promise<Tool[]> {
  return (await beforeModel(task, { messages, tools: task.toolbox.offered })).tools;
}

function resolveName({ toolbox, settings }: Task, name: string): string | undefined {
  return (toolbox.find(name) ?? (settings.uses("names") ? toolbox.findLookalike(name) : undefined))?.name;
}

function withRealName(task: Task, call: ModelCall): ModelCall {
  const name = resolveName(task, call.name) ?? call.name;
  if (!task.toolbox.find(call.name) && name !== call.name)
    task.run.notice("name_repaired", `Using ${name} where the model wrote ${call.name}.`);
  return { ...call, name };
}

function listenerFor({ run }: Task, final: boolean): ReplyListener {
  return {
    signal: run.signal,
    text(delta) {
      if (delta) run.emit({ type: "text", delta, step: run.step, final });
    },
    thinking(delta) {
      if (delta) run.emit({ type: "thinking", delta, step: run.step });
    },
    usage({ input, output }) {
      run.usage.input += input;
      run.usage.output += output;
    },
    notice: (code, message) => run.notice(code, message),
    retry(code, message) {
      if (code && message) run.notice(code, message);
      run.step++;
    },
  };
}

async function beforeModel(task: Task, planned: ModelRequest): Promise<ModelRequest> {
  // Copies, so that a hook that edits in place changes this request only.
  let request: Request = {
    messages: planned.messages.map((message) => ({ ...message })),
    tools: planned.tools.map((tool) => ({ ...tool })),
  };
  for (const plugin of task.plugins) {
    const patch = await runHook(task, plugin, "beforeModel", async (ctx) => {
      const patch = asPatch<Request>(await plugin.beforeModel?.(request, ctx), { messages: "list", tools: "list" });
      if (patch.messages?.some(({ text }) => typeof text !== "string")) throw new Error("a message has no `text`");
      return patch;
    });
    request = { ...request, ...patch };
  }
  return { ...planned, ...request };
}

async function afterModel(task: Task, raw: ModelReply): Promise<ReviewedReply> {
  const { toolbox } = task;
  const toModelCall = ({ id, server, tool, arguments: args }: ToolCall): ModelCall => ({
    id: id ?? newCallId(),
    name: toolbox.find(`${server}/${tool}`)?.name ?? tool,
    arguments: args ?? {},
  });
  let reply: Reply = { text: raw.text, calls: raw.calls.map((call) => toToolCall(call, toolbox.find(call.name))) };
  for (const plugin of task.plugins) {
    const fields = { text: "string", calls: "list", retry: "string" } as const;
    const patch = await runHook(task, plugin, "afterModel", async (ctx) =>
      asPatch<Reply & { retry: string }>(await plugin.afterModel?.(reply, ctx), fields),
    );
    if (patch?.retry !== undefined) return { ...raw, text: reply.text, calls: [], retry: patch.retry };
    reply = { ...reply, ...patch };
  }
  return { ...raw, text: reply.text, calls: reply.calls.map(toModelCall) };
}
