import { AgentError } from "../../base/errors.ts";
import type { WrittenCall } from "../../core/messages.ts";
import { type Middleware, type ModelReply, type ModelRequest, UnreadableCall, withTextTo } from "../../core/model.ts";
import { findLeak, type Leak } from "../written-calls/find.ts";
import { CallHolder } from "../written-calls/starts.ts";
import { isEmptyCallList } from "../written-calls/syntaxes.ts";

/** The model has said that no tool fits, and has given no answer. */
export class DeclinedCall extends AgentError {
  constructor() {
    super("model_failed", "The model found no tool that fits, and gave no answer.");
  }
}

/** After prose, a call may be only a suggestion. Unless it is marked as one or changes nothing, the model must make it anew. */
async function isMeant({ tools, wantsCall }: ModelRequest, { calls, isTagged }: Leak, prose: string): Promise<boolean> {
  if (isTagged && !prose) return true;
  const isRead = ({ name }: WrittenCall): boolean => tools.some((tool) => tool.name === name && tool.effect === "read");
  return (isTagged || !prose || calls.every(isRead)) && ((await wantsCall?.()) ?? true);
}

/** Takes the calls out of a reply's text. The holder has kept them from the listener. */
export async function takeLeak(request: ModelRequest, reply: ModelReply, holder: CallHolder): Promise<ModelReply> {
  const { messages, isTool = () => false, listener } = request;
  const found = reply.isCut || reply.calls.length > 0 ? undefined : findLeak(reply.text, messages, isTool);
  const leak = found && (await isMeant(request, found, reply.text.slice(0, found.start).trim())) ? found : undefined;
  holder.releaseTo(leak?.start ?? reply.text.length);
  if (!leak) return reply;
  const text = reply.text.slice(0, leak.start);
  // With no tools on offer a call cannot run, and is no answer either.
  if (request.tools.length === 0) return { ...reply, text };
  if (isEmptyCallList(reply.text.slice(leak.start)))
    return text.trim() ? { ...reply, text } : Promise.reject(new DeclinedCall());
  if (leak.calls.length === 0) throw new UnreadableCall("it was written as text, and malformed");
  listener.notice(
    "call_recovered",
    `The model wrote a call as text: ${leak.calls.map(({ name }) => name).join(", ")}.`,
  );
  return { ...reply, text, calls: leak.calls, isSecondTry: !leak.isTagged };
}

export const knowsTools = ({ tools, messages }: ModelRequest): boolean =>
  tools.length > 0 || messages.some(({ role }) => role === "tool");

/** Makes calls of those that the model wrote as text. */
export const leakedCalls: Middleware = async (request, next) => {
  if (request.isVerbatim || !knowsTools(request)) return next(request);
  const holder = new CallHolder(request.listener.text);
  return takeLeak(request, await next(withTextTo(request, (delta) => holder.push(delta))), holder);
};
