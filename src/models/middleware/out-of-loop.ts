import { type Middleware, Repeating, withTextTo } from "../../core/model.ts";

/** The same request would end in the same loop, so it is sampled anew. Words that have gone out cannot be taken back. */
export const outOfLoop: Middleware = async (request, next) => {
  const { listener, format, tools, attempt = 0 } = request;
  let hasWords = false;
  function hear(delta: string): void {
    hasWords ||= delta.trim() !== "";
    listener.text(delta);
  }
  return next(withTextTo(request, hear)).catch((error) => {
    if (!(error instanceof Repeating) || (hasWords && !format && tools.length === 0)) throw error;
    listener.retry("model_retry", "The model wrote one token over and over. Asking again, with another seed.");
    return next({ ...request, attempt: attempt + 1 });
  });
};
