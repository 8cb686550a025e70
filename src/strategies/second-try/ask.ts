// Asks for a call under the grammar, after the prompt that the server has cached.
import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { precedentOf } from "../../core/call/repeats.ts";
import { askAside } from "../../core/generate.ts";
import type { Message, WrittenCall } from "../../core/messages.ts";
import type { ModelReply, ModelRequest } from "../../core/model.ts";
import type { RunContext } from "../../core/run-context.ts";
import { callForms, objectOf } from "../../schema/calls.ts";
import { boundedGrammar } from "../../schema/grammar.ts";

const MOST_TOKENS = 500;
/** With more, a model that has nothing left to do keeps finding something. */
const MOST_IN_A_RUN = 4;

/** A word stands for no call. Given an empty list for that, a small model always takes it. */
export const NO_TOOL = "none";
export const CALL_FORM = '{"name":…,"parameters":{…}}';

/** With the same tools, so that the server reads only what is new. */
export async function askAfter(
  context: RunContext,
  { messages, tools }: ModelRequest,
  more: Message[],
  forms: (depth: number) => JsonObject[],
): Promise<JsonObject> {
  const format = boundedGrammar((depth) => ({ anyOf: forms(depth) }));
  const said = await askAside(context, {
    messages: [...messages, ...more],
    tools,
    format,
    checksForm: true,
    maxTokens: MOST_TOKENS,
  });
  const form = parseJson(said?.text ?? "");
  return isObject(form) ? form : {};
}

/** The model is not shown its reply, which it would only defend. */
export const askForCall = (context: RunContext, request: ModelRequest, text: string): Promise<JsonObject> =>
  askAfter(context, request, [{ role: "user", text }], (depth) => [
    objectOf({ name: { enum: [NO_TOOL] } }),
    ...callForms(request.tools, depth),
  ]);

const callIn = (form: unknown): WrittenCall | undefined =>
  isObject(form) && typeof form.name === "string" && isObject(form.parameters)
    ? { name: form.name, arguments: form.parameters }
    : undefined;

/** The reply with the form's call in place of its text. Gives nothing if the form holds none. */
export function asCall(
  { run, model }: RunContext,
  { listener }: ModelRequest,
  reply: ModelReply,
  form: unknown,
): ModelReply | undefined {
  const call = callIn(form);
  if (!call) return undefined;
  listener.retry("model_retry", `${model.name} was asked again under a grammar, and calls ${call.name}.`);
  const calls = [{ id: run.newCallId(), ...call }];
  return { ...reply, text: "", isCut: false, calls, isSecondTry: true };
}

/** The call, unless there have been enough, or it is an earlier one, which a model with nothing left to do offers again. */
export const asFurtherCall: typeof asCall = (context, request, reply, form) => {
  const call = callIn(form);
  const isDue = call && !precedentOf(context, call) && context.run.secondTries.size < MOST_IN_A_RUN;
  return isDue ? asCall(context, request, reply, form) : undefined;
};
