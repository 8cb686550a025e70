import type { Middleware } from "../../core/model.ts";

/** A prompt that needs no tool is answered without thinking, as it would be if there were none. A call is thought over. */
export const thinkToCall: Middleware = async (request, next) => {
  if (!request.thinksOnlyToCall) return next(request);
  const reply = await next({ ...request, think: false });
  if (reply.calls.length === 0) return reply;
  request.listener.retry();
  return next(request);
};
