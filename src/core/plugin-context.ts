import { AgentError, type ErrorCode, EXIT_CODES } from "../base/errors.ts";
import { generate } from "./generate.ts";
import type { Context, GenerateRequest, Plugin } from "./plugin.ts";
import type { RunContext } from "./run-context.ts";

const MAX_CALL_DEPTH = 8;

function failure(plugin: Plugin, message: string, code: ErrorCode = "stopped"): AgentError {
  if (!(EXIT_CODES[code] < 128)) throw new Error(`"${code}" is no error code that a plugin can give.`);
  return new AgentError(code, code === "stopped" ? `Plugin "${plugin.name}" stopped the run: ${message}` : message);
}

/** The `ctx` that a plugin's hooks and tools get. */
export function contextFor(context: RunContext, plugin: Plugin): Context {
  const { run, conversation, meter, toolbox, callers } = context;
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
    cwd: context.settings.cwd,
    tools: toolbox.tools,
    servers: toolbox.sources.map(({ info }) => info),
    get tokensLeft() {
      return Math.max(0, context.promptLimit - meter.request(conversation.messages, conversation.offered));
    },
    countTokens: (text) => meter.text(text),
    mask: context.mask,
    async ask(question) {
      const answer = await run.ask(question);
      if (answer === undefined) context.onUnanswered?.();
      return answer;
    },
    notice: (message, code = "plugin") => run.notice(code, String(message)),
    stop: (message) => run.stop(failure(plugin, message)),
    fail: (message, code) => run.fail(failure(plugin, message, code)),
    wrapUp(message, code) {
      run.fail(failure(plugin, message, code));
      run.mustAnswer = true;
    },
    generate: (request: GenerateRequest) => generate(context, request) as Promise<never>,
    async callTool(name, args = {}) {
      if (callers.length >= MAX_CALL_DEPTH) throw new Error(`ctx.callTool is nested ${MAX_CALL_DEPTH} deep`);
      return context.callTool({ ...context, callers: [...callers, plugin.name] }, name, args);
    },
  };
}
