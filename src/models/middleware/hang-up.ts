import { AbortScope } from "../../base/abort.ts";
import { AgentError } from "../../base/errors.ts";
import { type ModelReply, type ModelRequest, replyWith, type Send } from "../../core/model.ts";

/** Ends a reply as soon as `wanted` finds all that is needed in its text so far. That is then the reply. */
export async function hangUpOn(
  wanted: (text: string, delta: string) => string | undefined,
  request: ModelRequest,
  next: Send,
): Promise<ModelReply> {
  const { listener } = request;
  using scope = new AbortScope(listener.signal);
  let text = "";
  let kept: string | undefined;
  function hear(delta: string): void {
    if (kept !== undefined || !delta) return;
    text += delta;
    listener.text(delta);
    kept = wanted(text, delta);
    if (kept !== undefined) scope.abort(new AgentError("stopped", "The rest of the reply is not needed."));
  }
  const reply = await next({ ...request, listener: { ...listener, signal: scope.signal, text: hear } }).catch(
    (error) => (kept !== undefined && !listener.signal.aborted ? undefined : Promise.reject(error)),
  );
  return replyWith({ ...reply, ...(kept !== undefined && { text: kept, isCut: false }) });
}
