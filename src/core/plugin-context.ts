import { AgentError, type ErrorCode, EXIT_CODES } from "../base/errors.ts";
import { copyJson } from "../base/json.ts";
import { today } from "../base/text.ts";
import { hasOwnApprover, predictApproval } from "./call/predict.ts";
import { partEnd } from "./context/split.ts";
import { generate } from "./generate.ts";
import type { Context, GenerateRequest, Plugin } from "./plugin.ts";
import type { RunContext } from "./run-context.ts";
import type { Tool } from "./tools.ts";

const MAX_CALL_DEPTH = 8;

function failure(plugin: Plugin, message: string, code: ErrorCode = "stopped"): AgentError {
  if (!(EXIT_CODES[code] < 128)) throw new Error(`"${code}" is no error code that a plugin can give.`);
  return new AgentError(code, code === "stopped" ? `Plugin "${plugin.name}" stopped the run: ${message}` : message);
}

/** The `ctx` that a plugin's hooks and tools get. */
export function contextFor(context: RunContext, plugin: Plugin): Context {
  const { run, conversation, meter, toolbox, callers, services } = context;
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
    get date() {
      return run.date ?? today();
    },
    model: { name: context.model.name, parameters: context.model.parameters },
    toolMode: context.strategy.name,
    need: run.need,
    tools: toolbox.tools,
    profiles: toolbox.profiles,
    calls: run.calls,
    servers: toolbox.sources.map(({ info }) => info),
    get sent() {
      return conversation.sent;
    },
    get tokensLeft() {
      return Math.max(0, context.promptLimit - meter.request(conversation.messages, conversation.offered));
    },
    countTokens: (text) => meter.text(text),
    endOfPiece: (text, maxTokens, start = 0) => partEnd(text, start, maxTokens, meter),
    mask: context.mask,
    async ask(question) {
      const answer = await run.ask(question);
      context.onAsked?.(answer === undefined ? "nobody" : "person");
      return answer;
    },
    notice: (message, code = "plugin") =>
      run.notice(code, typeof message === "string" ? message : Bun.inspect(message)),
    progress: (message, done, total) => run.emit({ type: "progress", message: String(message), done, total }),
    emit(name, data) {
      if (typeof name !== "string" || !name)
        throw new Error("ctx.emit() takes the event's name first, and then its data.");
      run.emit({
        type: "plugin",
        plugin: plugin.name,
        name,
        data: data === undefined ? data : context.mask(copyJson(data)),
      });
    },
    stop: (message) => run.stop(failure(plugin, message)),
    fail: (message, code) => run.fail(failure(plugin, message, code)),
    wrapUp(message, code) {
      run.fail(failure(plugin, message, code));
      run.mustAnswer = true;
    },
    guide: context.strategy.guide,
    generate: (request: GenerateRequest) => generate(context, request) as Promise<never>,
    async complete(request) {
      const { text, isCut } = await services.complete(context, request);
      return { text, isCut };
    },
    scopeOf: (...given) => services.scopeOf(context, ...given),
    read: (input, way) => services.read(context, input, way),
    convert: (file, name) => services.convert(context, file, name),
    async recorded(name, look) {
      const tool = { name, server: plugin.name, tool: name, description: "", inputSchema: {} };
      const traits = {
        annotations: {},
        effect: "read",
        likelyEffect: "read",
        roles: { places: [] },
      } satisfies Partial<Tool>;
      const call = { ...tool, ...traits, id: "", arguments: {}, caller: callers.at(-1) };
      const options = { signal: run.signal, onSend() {}, progress() {}, ask: async () => undefined };
      const taped = await context.aroundCall?.({ ...tool, ...traits }, call, options, async () => ({
        text: await look(),
      }));
      return taped && !taped.isError ? taped.text : look();
    },
    once: (make, dispose) => run.once(plugin, make, dispose),
    runsAtOnce(tool) {
      const source = toolbox.sources.find(({ info }) => info.name === tool.server);
      // A plugin's own approver may ask about anything, unless `--yes` answers for it.
      const isSure = !hasOwnApprover(context) || context.settings.yes === "user";
      const isOff = source?.isAsleep && source.staysAsleep;
      return !context.settings.isDryRun && !isOff && isSure && predictApproval(context, tool) === "allow";
    },
    async callTool(name, args = {}, { quiet = context.isQuiet, optional, whole } = {}) {
      if (callers.length >= MAX_CALL_DEPTH) throw new Error(`ctx.callTool is nested ${MAX_CALL_DEPTH} deep`);
      return services.callTool(
        { ...context, callers: [...callers, plugin.name], isQuiet: quiet, isOptional: optional, isWhole: whole },
        name,
        args,
      );
    },
  };
}
