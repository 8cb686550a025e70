import { untilAborted } from "../base/abort.ts";
import { AgentError, pluginFailure } from "../base/errors.ts";
import { asPatch, type Kind } from "../base/fields.ts";
import type { AgentEvent } from "./events.ts";
import type { Input } from "./messages.ts";
import { type Middleware, type ModelReply, replyWith } from "./model.ts";
import type { Context, Plugin } from "./plugin.ts";
import { contextFor } from "./plugin-context.ts";
import type { Preparation } from "./reader.ts";
import type { RunContext } from "./run-context.ts";
import { stopwatch } from "./stopwatch.ts";

/** Runs one plugin's hook. What it throws becomes that plugin's failure. */
export async function runHook<T>(
  context: RunContext,
  plugin: Plugin,
  hook: keyof Plugin,
  invoke: (ctx: Context) => T | Promise<T>,
): Promise<T | undefined> {
  if (!plugin[hook]) return undefined;
  const { signal } = context.run;
  using _watch = stopwatch(plugin, hook);
  try {
    return await untilAborted(invoke(contextFor(context, plugin)), signal);
  } catch (error) {
    signal.throwIfAborted();
    // The model's own failure, in `ctx.generate`, is no fault of the plugin's.
    throw error instanceof AgentError ? error : pluginFailure(plugin.name, hook, error);
  }
}

/** Passes a value through one hook of every plugin. Each may patch the fields that `kinds` lists. */
export async function patchThrough<Value extends object>(
  context: RunContext,
  hook: keyof Plugin,
  first: Value,
  kinds: Record<keyof Value, Kind>,
  invoke: (plugin: Plugin, value: Value, ctx: Context) => unknown,
): Promise<Value> {
  let value = first;
  for (const plugin of context.plugins) {
    const patch = await runHook(context, plugin, hook, async (ctx) =>
      asPatch<Value>(await invoke(plugin, value, ctx), kinds),
    );
    if (patch) value = { ...value, ...patch };
  }
  return value;
}

/** What the first plugin answers that answers one hook at all. */
export async function firstAnswer<T>(
  context: RunContext,
  hook: keyof Plugin,
  invoke: (plugin: Plugin, ctx: Context) => T | Promise<T>,
): Promise<NonNullable<T> | undefined> {
  for (const plugin of context.plugins) {
    const answer = await runHook(context, plugin, hook, (ctx) => invoke(plugin, ctx));
    if (answer) return answer;
  }
  return undefined;
}

/** The attachments as the plugins would have them read. */
export async function beforeRead(context: RunContext, input: Input): Promise<Input & Preparation> {
  if (input.attachments.length === 0) return input;
  const { prompt } = input;
  const patched = await patchThrough<Preparation & Pick<Input, "attachments">>(
    context,
    "beforeRead",
    { attachments: input.attachments },
    {
      attachments: "list",
      scope: "string",
      way: "string",
      isWhole: "boolean",
      advice: "string",
      checkReply: "function",
    },
    (plugin, { attachments }, ctx) => plugin.beforeRead?.({ prompt, attachments }, ctx),
  );
  return { ...patched, prompt };
}

/** A plugin's `wrapModel`. The model's own failures pass through it as they are. */
export function pluginMiddleware(context: RunContext, plugin: Plugin): Middleware {
  return async (request, next) => {
    using watch = stopwatch(plugin, "wrapModel");
    try {
      const wrapped = plugin.wrapModel?.(
        request,
        (sent) => watch.without(() => next(sent)),
        contextFor(context, plugin),
      );
      const fields = {
        text: "string",
        thinking: "string",
        calls: "list",
        isCut: "boolean",
        tokens: "list",
        shortfall: "string",
        narration: "string",
        isSecondTry: "boolean",
      } as const;
      const reply = await untilAborted(wrapped, context.run.signal);
      if (!reply) throw new Error("it returned no reply");
      return replyWith(asPatch<ModelReply>(reply, fields));
    } catch (error) {
      context.run.signal.throwIfAborted();
      throw error instanceof AgentError ? error : pluginFailure(plugin.name, "wrapModel", error);
    }
  };
}

/** Gives each plugin its state, once a conversation, and lets it hear the run's events. */
export async function attachPlugins(context: RunContext): Promise<void> {
  const { states } = context.conversation;
  for (const plugin of context.plugins) {
    if (!states.has(plugin)) states.set(plugin, await runHook(context, plugin, "state", () => plugin.state?.()));
  }
  const listeners = new Set(context.plugins.filter((plugin) => plugin.onEvent));
  context.run.observer = async (event: AgentEvent): Promise<void> => {
    for (const plugin of listeners) {
      if (event.type === "plugin" && event.plugin === plugin.name) continue;
      // There is an event for each token, so only a slow one is worth a line.
      using _watch = stopwatch(plugin, "onEvent", 1);
      try {
        await plugin.onEvent?.(event, contextFor(context, plugin));
      } catch (error) {
        listeners.delete(plugin);
        context.run.stop(pluginFailure(plugin.name, "onEvent", error));
      }
    }
  };
}
