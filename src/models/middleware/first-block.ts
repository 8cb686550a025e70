import { AbortScope } from "../../base/abort.ts";
import { firstBlock } from "../../base/code-block.ts";
import { AgentError } from "../../base/errors.ts";
import type { Middleware } from "../../core/model.ts";

/** Hangs up on the model once its first code block is whole, since it would go on to explain it. */
export const stopAfterBlock: Middleware = async (request, next) => {
  if (!request.endsWithBlock) return next(request);
  const { listener } = request;
  using scope = new AbortScope(listener.signal);
  let [text, end] = ["", 0];
  function hear(delta: string): void {
    if (end) return;
    text += delta;
    listener.text(delta);
    // Until its line has ended, a fence may yet turn out to be code.
    end = (delta.includes("\n") && firstBlock(text.slice(0, text.lastIndexOf("\n")))?.end) || 0;
    if (end) scope.abort(new AgentError("stopped", "The code block has ended."));
  }
  const reply = await next({ ...request, listener: { ...listener, signal: scope.signal, text: hear } }).catch(
    (error) => (end && !listener.signal.aborted ? undefined : Promise.reject(error)),
  );
  return reply && !end ? reply : { text: text.slice(0, end), thinking: "", calls: [], isCut: false };
};
