// A reply with no call may be the answer, or a small model's talk in place of a call. A short question tells which.
import { canonicalJson, isObject, type JsonObject, parseJson } from "../base/json.ts";
import { callForms, objectOf } from "../schema/calls.ts";
import { boundedGrammar } from "../schema/grammar.ts";
import { askAside } from "./generate.ts";
import type { Message } from "./messages.ts";
import { isSmall, type ModelReply, type ModelRequest } from "./model.ts";
import type { RunContext } from "./run-context.ts";
import type { Asker } from "./step.ts";
import { purposeOf } from "./task.ts";

const MOST_TOKENS = 500;
/** With more, a model that has nothing left to do keeps finding something. */
const MOST_IN_A_RUN = 4;
const LONGEST_REFUSAL = 400;

/** A word stands for no call. Given an empty list for that, a small model always takes it. */
const NO_TOOL = "none";
const [DONE, FAILED, CALL] = ["done", "failed", "call"];

const FIRST_CALL = `Your tools are real and connected. Reply with only the call that does this, as {"name":…,"arguments":{…}}, with the names and values from above. If no tool is made for it, the name is "${NO_TOOL}".`;
const NEXT_CALL = `Is all that I asked done, by the results? Reply {"next":"${DONE}"}, or {"next":"${CALL}","use":{"name":…,"arguments":{…}}} if it takes another call, or {"next":"${FAILED}"}.`;

/** After the same prompt and with the same tools, so that the server reads only what is new. */
async function askAfter(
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

function asCall(
  { run, model }: RunContext,
  { listener }: ModelRequest,
  reply: ModelReply,
  form: unknown,
): ModelReply | undefined {
  if (!isObject(form) || typeof form.name !== "string" || !isObject(form.arguments)) return undefined;
  listener.retry("model_retry", `${model.name} spoke in place of calling ${form.name}, and was asked again.`);
  return {
    ...reply,
    text: "",
    isCut: false,
    calls: [{ id: run.newCallId(), name: form.name, arguments: form.arguments }],
    isSecondTry: true,
  };
}

/** The model is not shown its reply, which it would only defend. */
async function beforeAnyCall(context: RunContext, request: ModelRequest, reply: ModelReply): Promise<ModelReply> {
  const { run, conversation, model } = context;
  const purpose = await purposeOf(context);
  // Piped text, an earlier turn or what a server has shown of itself may well hold the answer.
  const mayKnow =
    conversation.hasMaterial || run.calls.length > 0 || request.messages.some(({ role }) => role === "assistant");
  const isAboutTools = reply.narration && purpose !== "text" && purpose !== "sample";
  const isDue = isAboutTools || purpose === "action" || (purpose === "result" && !mayKnow);
  const form =
    isDue &&
    (await askAfter(context, request, [{ role: "user", text: FIRST_CALL }], (depth) => [
      objectOf({ name: { enum: [NO_TOOL] } }),
      ...callForms(request.tools, depth),
    ]));
  const called = asCall(context, request, reply, form);
  if (called) return called;
  const shortfall =
    purpose === "action"
      ? "The model found no tool that can do it, and nothing was changed."
      : isDue && !mayKnow
        ? "No tool gave the answer."
        : undefined;
  // With tools in sight, a small model turns down a plain question for want of one.
  const mayBeRefusal = purpose === "text" && isSmall(model) && reply.text.length < LONGEST_REFUSAL;
  if (reply.narration !== "broken-off" && !mayBeRefusal) return { ...reply, shortfall };
  request.listener.retry();
  return { ...(await model.reply({ ...request, tools: purpose === "sample" ? request.tools : [] })), shortfall };
}

/** A model that has nothing left to do offers its last call again. */
function wasMade({ conversation }: RunContext, form: unknown): boolean {
  const last = conversation.messages.flatMap((message) => (message.role === "assistant" && message.calls) || []).at(-1);
  return !!last && canonicalJson({ name: last.name, arguments: last.arguments }) === canonicalJson(form ?? null);
}

/** Only the model can tell a failure that came as plain text, or that the job has a further step. */
async function afterCalls(context: RunContext, request: ModelRequest, reply: ModelReply): Promise<ModelReply> {
  const more: Message[] = [
    { role: "assistant", text: reply.text },
    { role: "user", text: NEXT_CALL },
  ];
  const mayCall = context.run.secondTries.size < MOST_IN_A_RUN;
  const { next, use } = await askAfter(context, request, more, (depth) => [
    objectOf({ next: { enum: [DONE, FAILED] } }),
    ...(mayCall ? [objectOf({ next: { enum: [CALL] }, use: { anyOf: callForms(request.tools, depth) } })] : []),
  ]);
  const shortfall = next === FAILED ? "By the model's own account, its calls did not do what was asked." : undefined;
  return (wasMade(context, use) ? undefined : asCall(context, request, reply, use)) ?? { ...reply, shortfall };
}

/** A model that makes its calls is asked once in a run, at its end. */
export const withSecondTry =
  (context: RunContext): Asker =>
  async (request) => {
    const own = context.run.calls.filter(({ caller }) => !caller);
    const reply = await context.model.reply({ ...request, endsAtNarration: own.length === 0 });
    // A person's or a rule's no stands, and has given the run its ending.
    if (reply.calls.length > 0 || !reply.text.trim() || own.some(({ status }) => status === "denied")) return reply;
    return (own.length === 0 ? beforeAnyCall : afterCalls)(context, request, reply);
  };
