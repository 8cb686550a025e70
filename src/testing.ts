import { deepStrictEqual } from "node:assert";
import { agentOn, type RunRequest } from "./agent/create.ts";
import { AgentError } from "./base/errors.ts";
import type { JsonObject } from "./base/json.ts";
import type { WrittenConfig } from "./config/schema.ts";
import type { AgentEvent, ResultEvent } from "./core/events.ts";
import type { Model } from "./core/model.ts";
import type { Request } from "./core/plugin.ts";

/** A text, or calls by the names that the model sees. */
export type ScriptedReply = string | { text?: string; calls: { name: string; arguments?: JsonObject }[] };

export interface Script extends Partial<RunRequest> {
  /** What the model says, in turn. A run that asks for more fails with `model_failed`. */
  replies: ScriptedReply[];
  /** What `ctx.generate` gets, in turn. It never takes one of `replies`. */
  generated?: string[];
}

export interface Transcript {
  result: ResultEvent;
  events: AgentEvent[];
  toolResults: Extract<AgentEvent, { type: "tool_result" }>[];
  /** What the model was sent, after every `beforeModel`. */
  requests: Request[];
}

/** These would add calls to the script's own, hold one back, judge what it says, or add a system prompt. */
const UNSCRIPTED = [
  "orientation",
  "careful-writes",
  "unfinished",
  "second-try",
  "intent",
  "values",
  "undo",
  "brevity",
  "summaries",
] as const;
const DEFAULT_CONTEXT = 8192;

function scriptedModel({ replies, generated = [] }: Script, requests: Request[], contextSize = DEFAULT_CONTEXT): Model {
  const asides = generated.values();
  return {
    name: "scripted",
    contextSize,
    supports: { tools: true, thinking: false, vision: true },
    async reply({ messages, tools, isAside, listener }) {
      const next = isAside ? asides.next().value : replies[requests.push({ messages, tools }) - 1];
      const lacking = isAside ? "text left in `generated`" : `reply ${requests.length}`;
      if (next === undefined) throw new AgentError("model_failed", `The script has no ${lacking}.`);
      const { text = "", calls } = typeof next === "string" ? { text: next, calls: [] } : next;
      listener.text(text);
      const written = calls.map(({ name, arguments: args = {} }) => ({ name, arguments: args }));
      return { text, thinking: "", calls: written, isCut: false };
    },
  };
}

/**
 * One run through the real loop, plugins and servers, with a script in place of the model.
 * @example
 * const replies = [{ calls: [{ name: "read_file", arguments: { path: ".env" } }] }, "Done."];
 * const { toolResults } = await runScripted({ dir: ["."], plugins: [noSecrets] }, { replies });
 */
export async function runScripted(config: WrittenConfig, script: Script): Promise<Transcript> {
  const requests: Request[] = [];
  const agent = agentOn(
    { toolMode: "native", ...config, without: [...(config.without ?? []), ...UNSCRIPTED] },
    { model: scriptedModel(script, requests, config.numCtx) },
  );
  const events = await Array.fromAsync(agent.run({ prompt: "Do the task.", ...script })).finally(agent.close);
  const toolResults = events.filter((event) => event.type === "tool_result");
  return { result: events.at(-1) as ResultEvent, events, toolResults, requests };
}

/** Throws, and shows the difference, unless the two are deeply equal. It needs no test runner. */
export const assertEqual = (actual: unknown, expected: unknown): void => deepStrictEqual(actual, expected);
