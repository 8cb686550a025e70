import { callFromPlugin } from "./calls.ts";
import { AgentError } from "./errors.ts";
import type { Context, Plugin } from "./plugin.ts";
import type { Task } from "./task.ts";
import { promptLimit } from "./tokens.ts";

/** The `ctx` that a plugin's hooks and tools get. */
export function contextFor(task: Task, plugin: Plugin): Context {
  const { run, conversation, model, meter, toolbox } = task;
  return {
    get state() {
      return conversation.states.get(plugin);
    },
    set state(state) {
      conversation.states.set(plugin, state);
    },
    runId: run.id,
    line: run.options.line,
    step: run.step,
    signal: run.signal,
    tools: toolbox.tools,
    servers: task.sources.map(({ info }) => info),
    get tokensLeft() {
      return Math.max(0, promptLimit(model.contextSize) - meter.request(conversation.messages, conversation.offered));
    },
    countTokens: (text) => meter.text(text),
    mask: task.mask,
    async ask(question) {
      const answer = await run.ask(question);
      if (answer === undefined) task.onUnanswered?.();
      return answer;
    },
    notice: (message, code = "plugin") => run.notice(code, String(message)),
    stop: (message) => run.stop(new AgentError("stopped", `Plugin "${plugin.name}" stopped the run: ${message}`)),
    callTool: (name, args = {}) => callFromPlugin(task, name, args),
  };
}
