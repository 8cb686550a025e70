// A reply with no call may be the answer, or a small model's talk in place of a call. A short question tells which.
import { canonicalJson, isObject, type JsonObject, parseJson } from "../base/json.ts";
import { callForms, objectOf } from "../schema/calls.ts";
import { boundedGrammar } from "../schema/grammar.ts";
import { askAside } from "./generate.ts";
import type { Message } from "./messages.ts";
import { isSmall, type ModelReply, type ModelRequest } from "./model.ts";
import type { RunContext } from "./run-context.ts";
import type { Asker } from "./step.ts";
import { leavesJobOpen, purposeOf } from "./task.ts";

const MOST_TOKENS = 500;
/** With more, a model that has nothing left to do keeps finding something. */
const MOST_IN_A_RUN = 4;
const LONGEST_REFUSAL = 400;

/** A word stands for no call. Given an empty list for that, a small model always takes it. */
const NO_TOOL = "none";
const [DONE, FAILED, CALL] = ["done", "failed", "call"];

const GAVE_UP = "By the model's own account, its calls did not do what was asked.";

const FIRST_CALL = `Your tools are real and connected. Reply with only the call that does this, as {"name":…,"parameters":{…}}, with the names and values from above, and no parameter that it can do without. If no tool is made for it, the name is "${NO_TOOL}".`;
const FURTHER_CALL = `That is not all yet. Reply with only the next call that it takes, as {"name":…,"parameters":{…}}. If no tool can help, the name is "${NO_TOOL}".`;
const MENDED_CALL = `That call failed. Reply with only the mended call, as {"name":…,"parameters":{…}}, with no parameter that it can do without. If it cannot be mended, the name is "${NO_TOOL}".`;
const NEXT_CALL = `Is all that I asked done, by the results? Reply {"next":"${DONE}"}, or {"next":"${CALL}","use":{"name":…,"parameters":{…}}} if it takes another call, or {"next":"${FAILED}"}.`;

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
  if (!isObject(form) || typeof form.name !== "string" || !isObject(form.parameters)) return undefined;
  listener.retry("model_retry", `${model.name} spoke in place of calling ${form.name}, and was asked again.`);
  return {
    ...reply,
    text: "",
    isCut: false,
    calls: [{ id: run.newCallId(), name: form.name, arguments: form.parameters }],
    isSecondTry: true,
  };
}

/** The model is not shown its reply, which it would only defend. */
const askForCall = (context: RunContext, request: ModelRequest, text: string): Promise<JsonObject> =>
  askAfter(context, request, [{ role: "user", text }], (depth) => [
    objectOf({ name: { enum: [NO_TOOL] } }),
    ...callForms(request.tools, depth),
  ]);

async function beforeAnyCall(context: RunContext, request: ModelRequest, reply: ModelReply): Promise<ModelReply> {
  const { run, conversation, model } = context;
  const purpose = await purposeOf(context);
  // Piped text, an earlier turn or what a server has shown of itself may well hold the answer.
  const mayKnow =
    conversation.hasMaterial || run.calls.length > 0 || request.messages.some(({ role }) => role === "assistant");
  const isAboutTools = reply.narration && purpose !== "text" && purpose !== "sample";
  const isDue = isAboutTools || purpose === "action" || (purpose === "result" && !mayKnow);
  const form = isDue && (await askForCall(context, request, FIRST_CALL));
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
  return !!last && canonicalJson({ name: last.name, parameters: last.arguments }) === canonicalJson(form ?? null);
}

/** The call, unless it is the last one again or there have been enough. */
const asFurtherCall: typeof asCall = (context, request, reply, form) =>
  wasMade(context, form) || context.run.secondTries.size >= MOST_IN_A_RUN
    ? undefined
    : asCall(context, request, reply, form);

/** Only the model can tell a failure that came as plain text, or that the job has a further step. */
async function afterCalls(context: RunContext, request: ModelRequest, reply: ModelReply): Promise<ModelReply> {
  const more: Message[] = [
    { role: "assistant", text: reply.text },
    { role: "user", text: NEXT_CALL },
  ];
  const { next, use } = await askAfter(context, request, more, (depth) => [
    objectOf({ next: { enum: [DONE, FAILED] } }),
    objectOf({ next: { enum: [CALL] }, use: { anyOf: callForms(request.tools, depth) } }),
  ]);
  return asFurtherCall(context, request, reply, use) ?? { ...reply, shortfall: next === FAILED ? GAVE_UP : undefined };
}

/** Within the conversation, a small model finds that it is done even after "I cannot". So it is asked apart. */
async function afterSmallModelsCalls(
  context: RunContext,
  request: ModelRequest,
  reply: ModelReply,
): Promise<ModelReply> {
  const last = context.run.calls.findLast(({ caller }) => !caller);
  const hasFailed = last?.status === "error" && last.held !== "repeat";
  if (!hasFailed && !(await leavesJobOpen(context, reply.text))) return reply;
  const form = await askForCall(context, request, hasFailed ? MENDED_CALL : FURTHER_CALL);
  return asFurtherCall(context, request, reply, form) ?? { ...reply, shortfall: GAVE_UP };
}

/** A model that makes its calls is asked once in a run, at its end. */
export const withSecondTry =
  (context: RunContext): Asker =>
  async (request) => {
    const own = context.run.calls.filter(({ caller }) => !caller);
    const reply = await context.model.reply({ ...request, endsAtNarration: own.length === 0 });
    // A no stands, and has given the run its ending.
    const isRefused = own.some(({ status }) => status === "denied") || own.at(-1)?.held === "unasked";
    if (reply.calls.length > 0 || !reply.text.trim() || isRefused) return reply;
    if (own.length === 0) return beforeAnyCall(context, request, reply);
    return (isSmall(context.model) ? afterSmallModelsCalls : afterCalls)(context, request, reply);
  };
