// The model makes its own calls. Where it talks in their place, fails or stops early, it is asked again.
import { objectIn } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { CallRecord } from "../../core/call/record.ts";
import { repeatsOf } from "../../core/call/repeats.ts";
import type { Message } from "../../core/messages.ts";
import { isSmall, type ModelReply, type ModelRequest } from "../../core/model.ts";
import type { RunContext } from "../../core/run-context.ts";
import type { Asker } from "../../core/step.ts";
import { isPolled } from "../../core/tool-traits.ts";
import { hasOnlyRead, purposeOf } from "../classify.ts";
import { afterCalls, afterSmallModelsCalls, afterSmallModelsFailure } from "./after-calls.ts";
import { beforeAnyCall } from "./before-calls.ts";

const LONGEST_RECALLED = 400;

function withReminder(messages: Message[]): Message[] {
  const asked = messages.findLast(({ role }) => role === "user")?.text ?? "";
  const text = `Now reply to my request in plain words, from the results above: ${shorten(asked, LONGEST_RECALLED, LONGEST_RECALLED / 2)}`;
  return [...messages, { role: "user", text }];
}

/** Told that it has repeated a call, a small model says just that for its answer. */
const wasInVain = (last: CallRecord, own: CallRecord[]): boolean =>
  !isPolled(last) && repeatsOf(last, own).filter(({ text }) => text === last.text || last.held).length > 1;

/** After a result, a small model may print a call or its arguments in place of an answer. */
function isBareCall({ text, calls }: ModelReply, { tools }: ModelRequest): boolean {
  const [, key = "", value] = /^\s*\{\s*["'](\w+)["']: *(?:["']([^"']*))?/.exec(text) ?? [];
  return (
    calls.length === 0 &&
    tools.some(({ name, inputSchema }) => name === value || key in objectIn(inputSchema.properties))
  );
}

const beforeCall = (messages: Message[], first?: CallRecord): Message[] =>
  messages.slice(
    0,
    messages.findIndex((message) => message.role === "assistant" && message.calls?.some(({ id }) => id === first?.id)),
  );

export const withSecondTry =
  (context: RunContext): Asker =>
  async (request) => {
    const { model, run } = context;
    const own = run.calls.filter(({ caller }) => !caller);
    const last = own.at(-1);
    // A no stands, and has given the run its ending.
    const isDenied = own.some(({ status }) => status === "denied");
    const isUnasked = last?.held === "unasked";
    const isGeneral = async (): Promise<boolean> => (await purposeOf(context)) === "text";
    const unaided = (): Promise<ModelReply> =>
      model.reply({ ...request, tools: [], messages: beforeCall(request.messages, own[0]) });
    if (isUnasked && own.every(({ held }) => held) && (await isGeneral())) return unaided();
    // After a change that was made, one more that does not fit may never have been part of the job.
    const isExtra = isUnasked && own.some(({ change }) => change);
    const isLed =
      last && isSmall(model) && request.messages.at(-1)?.role === "tool" && typeof request.decoding !== "object";
    if (isLed && last.status === "error" && last.held !== "repeat" && !isDenied && !isExtra)
      return afterSmallModelsFailure(context, request, !isUnasked);
    const reminded = (): Promise<ModelReply> => model.reply({ ...request, messages: withReminder(request.messages) });
    const needsReminder = isLed && wasInVain(last, own);
    let reply = await (needsReminder ? reminded() : model.reply({ ...request, endsAtNarration: !last }));
    if (isLed && !needsReminder && !context.settings.answerFormat && isBareCall(reply, request)) {
      request.listener.retry();
      reply = await reminded();
    }
    if (reply.calls.length > 0 || !reply.text.trim() || isDenied) return reply;
    if (isUnasked && !isExtra)
      return { ...reply, shortfall: `The call of ${last.tool} did not fit the request, and no other took its place.` };
    if (!last) return beforeAnyCall(context, request, reply);
    const ending = await (isSmall(model) ? afterSmallModelsCalls : afterCalls)(context, request, reply);
    // It has searched in vain for what it knows by itself.
    if (!ending.shortfall || !hasOnlyRead(context) || !(await isGeneral())) return ending;
    request.listener.retry();
    return unaided();
  };
