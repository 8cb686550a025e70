// A first reply with no call may be the answer, or talk in place of a call. A short question tells which.
import { isObject, parseJson } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import { isSmall, type ModelReply, type ModelRequest } from "../../core/model.ts";
import type { RunContext } from "../../core/run-context.ts";
import { leavesJobOpen, purposeOf, requestOf } from "../classify.ts";
import type { Purpose } from "../classify-examples.ts";
import { asCall, askForCall, CALL_FORM, NO_TOOL } from "./ask.ts";

const LONGEST_REFUSAL = 400;
const FIRST_CALL = `Your tools are real and connected. Reply with only the call that does this, as ${CALL_FORM}, with the names and values from above, and no parameter that it can do without. If no tool is made for it, the name is "${NO_TOOL}".`;

/** A bare call is no example that the user wants, if the request has few words of its tool's name. */
async function purposeGiven(context: RunContext, { text }: ModelReply): Promise<Purpose | undefined> {
  const [purpose, written] = [await purposeOf(context), parseJson(text)];
  if (purpose !== "sample" || !isObject(written) || !isSmall(context.model)) return purpose;
  const tool = context.toolbox.find(String(written.name));
  const asked = requestOf(context).toLowerCase();
  const words = wordsOf(tool?.tool ?? "");
  if (!tool || words.filter((word) => asked.includes(word)).length >= words.length / 2) return purpose;
  return tool.likelyEffect === "read" ? "text" : "action";
}

export async function beforeAnyCall(
  context: RunContext,
  request: ModelRequest,
  reply: ModelReply,
): Promise<ModelReply> {
  const { run, conversation, model } = context;
  const purpose = await purposeGiven(context, reply);
  // Piped text or an earlier turn may well hold the answer. So may what a server has shown, unless the reply gives up.
  const mayKnow =
    conversation.hasMaterial ||
    request.messages.some(({ role }) => role === "assistant") ||
    (run.calls.length > 0 && !(purpose === "result" && (await leavesJobOpen(context, reply.text))));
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
