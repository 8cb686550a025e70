// Asks for a call under the grammar, after the prompt that the server has cached.
import { canonicalJson, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { callForms, objectOf } from "../../schema/calls.ts";
import { boundedGrammar } from "../../schema/grammar.ts";
import { askAside } from "../generate.ts";
import type { Message } from "../messages.ts";
import type { ModelReply, ModelRequest } from "../model.ts";
import type { RunContext } from "../run-context.ts";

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

/** The reply with the form's call in place of its text. Gives nothing if the form holds none. */
export function asCall(
  { run, model }: RunContext,
  { listener }: ModelRequest,
  reply: ModelReply,
  form: unknown,
): ModelReply | undefined {
  if (!isObject(form) || typeof form.name !== "string" || !isObject(form.parameters)) return undefined;
  listener.retry("model_retry", `${model.name} was asked again under a grammar, and calls ${form.name}.`);
  const calls = [{ id: run.newCallId(), name: form.name, arguments: form.parameters }];
  return { ...reply, text: "", isCut: false, calls, isSecondTry: true };
}

/** A model that has nothing left to do offers its last call again, or an earlier change. */
function wasMade({ conversation, run }: RunContext, form: unknown): boolean {
  const written = conversation.messages.flatMap((message) => (message.role === "assistant" && message.calls) || []);
  const same = written.filter(
    ({ name, arguments: parameters }) => canonicalJson({ name, parameters }) === canonicalJson(form ?? null),
  );
  const last = run.calls.findLast(({ caller }) => !caller);
  return same.some(({ id, arguments: args }) => {
    const record = run.calls.find((call) => call.id === id);
    // One that was sent back for its values, or failed without some of them, has its way if the model insists.
    const isWhole = Object.keys(record?.arguments ?? {}).length >= Object.keys(args).length;
    const wasTried = record?.status === "ok" || (record?.held !== "made-up" && isWhole);
    return record?.change || (record && record === last && wasTried);
  });
}

/** The call, unless it was made before or there have been enough. */
export const asFurtherCall: typeof asCall = (context, request, reply, form) =>
  wasMade(context, form) || context.run.secondTries.size >= MOST_IN_A_RUN
    ? undefined
    : asCall(context, request, reply, form);
