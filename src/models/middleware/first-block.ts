import { firstBlock } from "../../base/code-block.ts";
import type { Middleware } from "../../core/model.ts";
import { hangUpOn } from "./hang-up.ts";

function upToBlockEnd(text: string, delta: string): string | undefined {
  // Until its line has ended, a fence may yet turn out to be code.
  const block = delta.includes("\n") && firstBlock(text.slice(0, text.lastIndexOf("\n")));
  return block && !block.mayGoOn ? text.slice(0, block.end) : undefined;
}

/** Hangs up on the model once its first code block is whole, since it would go on to explain it. */
export const stopAfterBlock: Middleware = (request, next) =>
  request.endsWithBlock ? hangUpOn(upToBlockEnd, request, next) : next(request);
