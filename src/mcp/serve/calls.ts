// What a served call is, in either revision of the protocol.
import type { CallToolResult, ElicitRequestFormParams, Tool } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../base/json.ts";
import { suggestion, visible } from "../../base/text.ts";
import type { Ask, Question } from "../../core/question.ts";

/** A client may give up on a call that is silent, and a CPU can read for minutes before the first token. */
const HEARTBEAT_MS = 10_000;

export interface ServedCall {
  signal: AbortSignal;
  progress(message: string): void;
  /** Missing where the client cannot ask. */
  ask?: Ask;
}

export interface ServedTool {
  definition: Tool;
  call(args: JsonObject, call: ServedCall): Promise<CallToolResult>;
}

type Token = string | number;
type Progress = {
  method: "notifications/progress";
  params: { progressToken: Token; progress: number; message: string };
};

/** Both generations of the SDK send an error's `code` as it is. */
export const invalidParams = (message: string): Error => Object.assign(new Error(message), { code: -32602 });

export function toolNamed(tools: ServedTool[], name: string): ServedTool {
  const names = tools.map(({ definition }) => definition.name);
  const tool = tools[names.indexOf(name)];
  if (!tool) throw invalidParams(`There is no tool ${name}.${suggestion(name, names)}`);
  return tool;
}

/** Tells a client that has asked for it how a request goes, until it is disposed of. */
export function progressTo(
  progressToken: Token | undefined,
  notify: (notification: Progress) => Promise<void>,
): Disposable & { tell(message: string): void } {
  let [progress, latest] = [0, "Waiting for the model"];
  function tell(message = latest): void {
    latest = message;
    if (progressToken === undefined) return;
    notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } }).catch(
      () => {},
    );
  }
  const heartbeat = setInterval(tell, HEARTBEAT_MS);
  return { tell, [Symbol.dispose]: () => clearInterval(heartbeat) };
}

export function formFor({ message, choices, reasonFor }: Question): ElicitRequestFormParams {
  const answer = { type: "string" as const, title: "Answer", ...(choices && { enum: choices }) };
  const reason = reasonFor && { reason: { type: "string" as const, title: `If ${reasonFor}, why` } };
  return {
    message: visible(message),
    requestedSchema: { type: "object", properties: { answer, ...reason }, required: ["answer"] },
  };
}

export function answerIn(filled: unknown, { choices, reasonFor }: Question): string | undefined {
  const { action, content } = Object(filled);
  if (action !== "accept") return action && choices?.includes("no") ? "no" : undefined;
  const { answer, reason } = Object(content);
  if (typeof answer !== "string" || choices?.includes(answer) === false) return undefined;
  return answer === reasonFor && reason ? `${answer} ${reason}` : answer;
}
