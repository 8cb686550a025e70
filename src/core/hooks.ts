import { untilAborted } from "./abort.ts";
import { contextFor } from "./context.ts";
import { pluginFailure } from "./errors.ts";
import type { AgentEvent } from "./events.ts";
import type { Context, Plugin } from "./plugin.ts";
import type { Task } from "./task.ts";

/** Runs one plugin's hook. What it throws becomes that plugin's failure. */
export async function runHook<T>(
  task: Task,
  plugin: Plugin,
  hook: keyof Plugin,
  invoke: (ctx: Context) => T | Promise<T>,
): Promise<T | undefined> {
  if (!plugin[hook]) return undefined;
  const { signal } = task.run;
  try {
    return await untilAborted(invoke(contextFor(task, plugin)), signal);
  } catch (error) {
    signal.throwIfAborted();
    throw pluginFailure(plugin.name, hook, error);
  }
}

/** Gives each plugin its state, once a conversation, and lets it hear the run's events. */
export async function attachPlugins(task: Task): Promise<void> {
  const { states } = task.conversation;
  for (const plugin of task.plugins) {
    if (!states.has(plugin)) states.set(plugin, await runHook(task, plugin, "state", () => plugin.state?.()));
  }
  const listeners = new Set(task.plugins.filter((plugin) => plugin.onEvent));
  task.run.observer = async (event: AgentEvent): Promise<void> => {
    for (const plugin of listeners) {
      try {
        await plugin.onEvent?.(event, contextFor(task, plugin));
      } catch (error) {
        listeners.delete(plugin);
        task.run.stop(pluginFailure(plugin.name, "onEvent", error));
      }
    }
  };
}
