// Only the model can tell a failure that came as plain text, or that the job has a further step.

import type { Message } from "../../core/messages.ts";
import { type ModelReply, type ModelRequest, replyWith } from "../../core/model.ts";
import type { RunContext } from "../../core/run-context.ts";
import { callForms, objectOf } from "../../schema/calls.ts";
import { hasOnlyRead, leavesJobOpen } from "../classify.ts";
import { asFurtherCall, askAfter, askForCall, CALL_FORM, NO_TOOL } from "./ask.ts";

const [DONE, FAILED, CALL] = ["done", "failed", "call"];

const GAVE_UP = "By the model's own account, its calls did not do what was asked.";

const NEXT_CALL = `Is all that I asked done, by the results? Reply {"next":"${DONE}"}, or {"next":"${CALL}","use":${CALL_FORM}} if it takes another call, or {"next":"${FAILED}"}.`;
const FURTHER_CALL = `That is not all yet. Reply with only the next call that it takes, as ${CALL_FORM}. If no tool can help, the name is "${NO_TOOL}".`;
const MENDED_CALL = `That call failed. Reply with only the mended call, as ${CALL_FORM}, with no parameter that it can do without. If it cannot be mended, the name is "${NO_TOOL}".`;
const OWN_UP = "So it is not done. Tell me that in one short sentence, with the reason.";

export async function afterCalls(context: RunContext, request: ModelRequest, reply: ModelReply): Promise<ModelReply> {
  const more: Message[] = [
    { role: "assistant", text: reply.text },
    { role: "user", text: `${hasOnlyRead(context) ? "No call has changed anything. " : ""}${NEXT_CALL}` },
  ];
  const { next, use } = await askAfter(context, request, more, (depth) => [
    objectOf({ next: { enum: [DONE, FAILED] } }),
    objectOf({ next: { enum: [CALL] }, use: { anyOf: callForms(request.tools, depth) } }),
  ]);
  return asFurtherCall(context, request, reply, use) ?? { ...reply, shortfall: next === FAILED ? GAVE_UP : undefined };
}

/** Within the conversation, a small model finds that it is done even after "I cannot". So it is asked apart. */
export async function afterSmallModelsCalls(
  context: RunContext,
  request: ModelRequest,
  reply: ModelReply,
): Promise<ModelReply> {
  if (!(await leavesJobOpen(context, reply.text))) return reply;
  const form = await askForCall(context, request, FURTHER_CALL);
  return asFurtherCall(context, request, reply, form) ?? { ...reply, shortfall: GAVE_UP };
}

/** Left to itself, a small model apologizes for a failed call, or says that it went well. */
export async function afterSmallModelsFailure(
  context: RunContext,
  request: ModelRequest,
  canMend: boolean,
): Promise<ModelReply> {
  const form = canMend && (await askForCall(context, request, MENDED_CALL));
  const mended = asFurtherCall(context, request, replyWith({}), form);
  if (mended) return mended;
  const messages: Message[] = [...request.messages, { role: "user", text: OWN_UP }];
  const reply = await context.model.reply({ ...request, messages, decoding: undefined });
  return reply.calls.length > 0 ? reply : { ...reply, shortfall: GAVE_UP };
}
