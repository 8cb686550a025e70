import { untilAborted } from "../../base/abort.ts";
import { messageOf, pluginFailure, toAgentError } from "../../base/errors.ts";
import type { Plugin } from "../plugin.ts";
import { contextFor } from "../plugin-context.ts";
import type { RunContext } from "../run-context.ts";
import { stopwatch } from "../stopwatch.ts";
import { type CallOptions, ServerFailure, type Tool, type ToolCall, type ToolResult } from "../tools.ts";
import { hookFailed } from "./finish.ts";
import { asResult, frozen, intervene, isSameResult } from "./prepare.ts";
import { OPENING } from "./record.ts";

export interface Execution {
  result: ToolResult;
  ms: number;
  failure?: ServerFailure;
}

/** A plugin's `wrapToolCall`. The tool's own failure passes through it as it is, and any other fails the run. */
async function wrapped(
  context: RunContext,
  plugin: Plugin,
  call: ToolCall,
  next: () => Promise<ToolResult>,
): Promise<ToolResult> {
  const failures = new Set<unknown>();
  let given: ToolResult | undefined;
  using watch = stopwatch(plugin, "wrapToolCall");
  async function inner(): Promise<ToolResult> {
    try {
      given = await watch.without(next);
      return { ...given };
    } catch (error) {
      failures.add(error);
      throw error;
    }
  }
  try {
    const returned = await plugin.wrapToolCall?.(frozen(call), inner, contextFor(context, plugin));
    if (returned === undefined) throw new Error("it returned no result");
    const result = asResult(returned);
    if (!given || !isSameResult(given, result)) intervene(context, plugin, given ? "changed-result" : "answered");
    return result;
  } catch (error) {
    if (failures.has(error)) throw error;
    return { text: hookFailed(context, pluginFailure(plugin.name, "wrapToolCall", error)), isError: true };
  }
}

/** Makes a call that has passed every gate. It never throws: what goes wrong is its result. */
export async function execute(context: RunContext, tool: Tool, call: ToolCall): Promise<Execution> {
  const { run } = context;
  const { signal } = run;
  const progress: CallOptions["progress"] = (done, total, said) => {
    const message = `${tool.server}/${tool.tool}: ${said ?? done + (total ? ` of ${total}` : "")}`;
    run.emit({ type: "progress", message, done, total });
  };
  let isCounted = false;
  function onSend(): void {
    if (tool.annotations.readOnlyHint) return;
    try {
      run.options.beforeChange?.();
    } catch (error) {
      run.stop(toAgentError(error));
    }
    signal.throwIfAborted();
    isCounted = true;
    run.sentChanges++;
  }
  async function send(options: CallOptions): Promise<ToolResult> {
    const provider = context.toolbox.providerOf(tool);
    if ("source" in provider) return provider.source.call(tool.tool, call.arguments, options);
    options.onSend();
    return asResult(await provider.local.run(call.arguments, contextFor(context, provider.plugin)));
  }
  const invoke = (options: CallOptions): Promise<ToolResult> =>
    context.plugins.reduceRight(
      (next, plugin) => (plugin.wrapToolCall ? () => wrapped(context, plugin, call, next) : next),
      () => untilAborted(send(options), signal),
    )();

  const ask: CallOptions["ask"] = async (question) => (context.isOptional ? undefined : run.ask(question));
  const options: CallOptions = { signal, onSend, progress, ask };
  const started = performance.now();
  let failure: ServerFailure | undefined;
  const result = await untilAborted(context.aroundCall?.(tool, call, options, invoke) ?? invoke(options), signal).catch(
    (error) => {
      if (error instanceof ServerFailure && error !== signal.reason) failure = error;
      return { text: messageOf(error), isError: true };
    },
  );
  const { failure: pattern } = call.profile ?? {};
  const hasFailed = !!pattern && new RegExp(pattern).test(result.text.slice(0, OPENING));
  if (isCounted && failure?.fate === "unsent") run.sentChanges--;
  return {
    result: hasFailed ? { ...result, isError: true } : result,
    failure,
    ms: Math.round(performance.now() - started),
  };
}
