import { AgentError } from "../base/errors.ts";
import { isTracing, trace } from "../base/trace.ts";
import { retryTooLong } from "../core/context/too-long.ts";
import { Conversation } from "../core/conversation.ts";
import { attachPlugins, beforeRead, patchThrough, pluginMiddleware } from "../core/hooks.ts";
import { runLoop } from "../core/loop.ts";
import type { Input } from "../core/messages.ts";
import type { Model } from "../core/model.ts";
import { compose, type Middleware, type Send } from "../core/model.ts";
import type { Plugin } from "../core/plugin.ts";
import { type Answer, Run } from "../core/run.ts";
import type { RunContext, Runtime, Services } from "../core/run-context.ts";
import { tokensIn } from "../reading/attachments.ts";
import { planInput } from "../reading/plan.ts";
import { announce } from "../reading/time.ts";
import { strategyFor } from "../strategies/index.ts";
import type { Taps } from "./tap.ts";

/** How much of the room is left to the input after each refusal by the server. */
const TIGHTENING = 0.7;
/** Sources are sought in so many of the last requests. */
const CITED_REQUESTS = 3;

const services: Services = {
  callTool: async (...given) => (await import("../core/call/run-calls.ts")).callTool(...given),
  complete: async (...given) => (await import("../reading/ask.ts")).complete(...given),
  scopeOf: async (...given) => (await import("../reading/routes.ts")).scopeOf(...given),
  read: async (...given) => (await import("../reading/routes.ts")).excerptOf(...given),
  convert: async (...given) => (await import("./convert.ts")).convertFile(...given),
};

/** Starts a run on a runtime: the plugins get their state and their place around the model, and `start` goes out. */
export async function begin(runtime: Runtime, run: Run, conversation: Conversation, taps?: Taps): Promise<RunContext> {
  const context: RunContext = {
    ...runtime,
    run,
    conversation,
    services,
    strategy: strategyFor(runtime),
    callers: [],
    aroundCall: taps?.call,
  };
  const last = runtime.settings.isDryRun ? showInstead : taps?.model;
  const { attempt } = run.options;
  const send = compose([...runtime.middleware, ...(last ? [last] : [])], (request) =>
    runtime.model.reply(attempt ? { ...request, attempt: attempt + (request.attempt ?? 0) } : request),
  );
  const wrappers = runtime.plugins.filter(({ wrapModel }) => wrapModel);
  const around = (plugins: Plugin[]): Model => ({
    ...runtime.model,
    // A plugin's own `ctx.generate` enters beneath it, so that it does not call itself.
    reply: async (request) => {
      const [plugin, ...beneath] = plugins;
      const model = around(beneath);
      let isLast = true;
      const next: Send = (passed) => {
        isLast = false;
        return model.reply(passed);
      };
      const reply = await (plugin ? pluginMiddleware({ ...context, model }, plugin)(request, next) : send(request));
      if (isLast) run.sent = [...run.sent.slice(1 - CITED_REQUESTS), request.messages];
      return reply;
    },
  });
  context.model = around(wrappers);
  run.hasTools = runtime.toolbox.offered.length > 0;
  await attachPlugins(context);
  run.model = runtime.model.name || undefined;
  run.emit({ type: "start", v: 1, model: runtime.model.name, tools: runtime.toolbox.offered.map(({ name }) => name) });
  return context;
}

/** The line of one run: the input, its reading, the loop, the answer. */
export async function answer(context: RunContext, given: Input): Promise<Answer> {
  const { conversation, model, settings } = context;
  const { messages } = conversation;
  if (messages[0]?.role !== "system" && settings.systemPrompt)
    messages.unshift({ role: "system", text: settings.systemPrompt });
  const pictured = model.supports.vision
    ? []
    : messages.filter((message) => "images" in message && message.images?.length);
  for (const message of pictured) Object.assign(message, { images: undefined });
  if (pictured.length > 0)
    context.run.notice("history_cut", `${model.name} cannot see images, so those of earlier turns are left out.`);
  const patched = await patchThrough(
    context,
    "onInput",
    given,
    { prompt: "string", attachments: "list" },
    (plugin, input, ctx) => plugin.onInput?.(input, ctx),
  );
  const { scope, way, isWhole = false, ...input } = await beforeRead(context, patched);
  context.run.scope = scope;
  if (way) {
    const [tokens = 0, read = 0] = [patched, input].map(({ attachments }) => tokensIn(context, attachments));
    context.run.reading = { way, tokens, read, isWhole };
  }
  if (!model.supports.vision && input.attachments.some(({ images }) => images?.length))
    throw new AgentError("input", `${model.name} cannot see images. Choose a vision model with --model.`);
  if (context.run.hasTools)
    context.run.startsWithoutTools = await (await import("../strategies/triage.ts")).needsNoTool(context, input);
  if (!settings.isDryRun) return withSources(context, input, await readAndLoop(context, input));
  const plan = await (await import("../reading/dry-run.ts")).describePlan(context, input);
  if (isTracing() && !context.run.failure) await rehearse(context, input);
  return plan;
}

async function withSources(context: RunContext, input: Input, answer: Answer): Promise<Answer> {
  const { run } = context;
  // A line of a batch is its own source.
  const attachments = input.attachments.filter(({ name }) => run.options.line === undefined || name !== "stdin");
  if (attachments.length + run.calls.length === 0 || run.failure?.code === "unfinished") return answer;
  const sources = await (await import("./sources.ts")).sourcesOf(context, { ...input, attachments }, answer);
  return sources ? { ...answer, sources } : answer;
}

const showInstead: Middleware = async ({ messages, tools, format, think }) => {
  trace("first request", {
    messages,
    tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    format,
    think,
  });
  throw new Error("A dry run asks the model nothing.");
};

/** Goes as far as the first request, unseen, so that `--debug` can show it. */
async function rehearse(context: RunContext, input: Input): Promise<void> {
  const conversation = new Conversation(context.conversation.states);
  conversation.messages = [...context.conversation.messages];
  const run = new Run({ publish() {}, signal: context.run.signal, line: context.run.options.line });
  await readAndLoop({ ...context, run, conversation }, input).catch(() => {});
}

function readAndLoop(context: RunContext, input: Input): Promise<Answer> {
  const { conversation, run } = context;
  const prepared = run.reading;
  return retryTooLong(
    async (refusals) => {
      run.reading = prepared;
      const [plan] = await planInput(context, input, TIGHTENING ** refusals);
      if (!plan.overflow) {
        announce(context, plan.tokens);
        return runLoop(context, input);
      }
      const fitted = await (await import("../reading/overflow.ts")).fitInput(context, input, plan, plan.overflow);
      return "prompt" in fitted ? runLoop(context, fitted) : fitted;
    },
    // Until the model has replied, the input can be taken back and cut smaller.
    () =>
      input.attachments.length > 0 &&
      conversation.messages.at(-1) === conversation.prompt &&
      !!conversation.messages.pop(),
  );
}
