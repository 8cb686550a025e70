import { untilAborted } from "../../base/abort.ts";
import { messageOf, toAgentError } from "../../base/errors.ts";
import { contextFor } from "../plugin-context.ts";
import type { RunContext } from "../run-context.ts";
import { type CallOptions, ServerFailure, type Tool, type ToolCall, type ToolResult } from "../tools.ts";
import { asResult } from "./prepare.ts";

export interface Execution {
  result: ToolResult;
  ms: number;
  failure?: ServerFailure;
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
  async function invoke(options: CallOptions): Promise<ToolResult> {
    const provider = context.toolbox.providerOf(tool);
    if ("source" in provider) return provider.source.call(tool.tool, call.arguments, options);
    options.onSend();
    return asResult(await provider.local.run(call.arguments, contextFor(context, provider.plugin)));
  }

  const options: CallOptions = { signal, onSend, progress, ask: (question) => run.ask(question) };
  const started = performance.now();
  let failure: ServerFailure | undefined;
  const result = await untilAborted(context.aroundCall?.(tool, call, options, invoke) ?? invoke(options), signal).catch(
    (error) => {
      if (error instanceof ServerFailure && error !== signal.reason) failure = error;
      return { text: messageOf(error), isError: true };
    },
  );
  if (isCounted && failure?.fate === "unsent") run.sentChanges--;
  return { result, failure, ms: Math.round(performance.now() - started) };
}
