import { type Middleware, type ModelReply, type ModelRequest, UnreadableCall, withTextTo } from "../../core/model.ts";
import { findLeak } from "../written-calls/find.ts";
import { CallHolder } from "../written-calls/starts.ts";

/** Takes the calls out of a reply's text. The holder has kept them from the listener. */
export function takeLeak(request: ModelRequest, reply: ModelReply, holder: CallHolder): ModelReply {
  const { messages, isTool = () => false, listener } = request;
  const leak = reply.isCut || reply.calls.length > 0 ? undefined : findLeak(reply.text, messages, isTool);
  holder.releaseTo(leak?.start ?? reply.text.length);
  if (!leak) return reply;
  const text = reply.text.slice(0, leak.start);
  // With no tools on offer a call cannot run, and is no answer either.
  if (request.tools.length === 0) return { ...reply, text };
  if (leak.calls.length === 0) throw new UnreadableCall("it was written as text, and malformed");
  listener.notice(
    "call_recovered",
    `The model wrote a call as text: ${leak.calls.map(({ name }) => name).join(", ")}.`,
  );
  return { ...reply, text, calls: leak.calls };
}

export const knowsTools = ({ tools, messages }: ModelRequest): boolean =>
  tools.length > 0 || messages.some(({ role }) => role === "tool");

/** Makes calls of those that the model wrote as text. */
export const leakedCalls: Middleware = async (request, next) => {
  if (request.isVerbatim || !knowsTools(request)) return next(request);
  const holder = new CallHolder(request.listener.text);
  return takeLeak(request, await next(withTextTo(request, (delta) => holder.push(delta))), holder);
};
