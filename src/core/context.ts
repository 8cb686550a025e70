import { callFromPlugin } from "./calls.ts";
import { AgentError } from "./errors.ts";
import type { Context, Plugin } from "./plugin.ts";
import type { Task } from "./task.ts";
import { answerRoom, estimateRequest, estimateTokens } from "./tokens.ts";

/** The `ctx` that a plugin's hooks and tools get. */
export function contextFor(task: Task, plugin: Plugin): Context {
  const { run, conversation, model, toolbox } = task;
  return {
    get state() {
      return conversation.states.get(plugin);
    },
    set state(state) {
      conversation.states.set(plugin, state);
    },
    runId: run.id,
    step: run.step,
    signal: run.signal,
    tools: toolbox.tools,
    servers: task.sources.map(({ info }) => info),
    get tokensLeft() {
      const used = estimateRequest(conversation.messages, conversation.offered);
      return Math.max(0, model.contextSize - answerRoom(model.contextSize) - used);
    },
    countTokens: estimateTokens,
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
