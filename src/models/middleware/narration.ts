import type { Middleware } from "../../core/model.ts";
import { hangUpOn } from "./hang-up.ts";

/** A model that calls well may name its tool first, and then calls it within this many characters. */
const PATIENCE = 160;

/** A name that is a plain word counts only where it is written as code. */
function patternFor(name: string): RegExp {
  const word = RegExp.escape(name);
  return new RegExp(/[_.-]|[a-z][A-Z]/.test(name) ? word : `[\`"']${word}[\`"']|\\b${word}\\(|: ${word}$`, "m");
}

/** Hangs up on a model that explains a tool in place of calling it, since writing is what takes the time. */
export const stopNarration: Middleware = async (request, next) => {
  if (!request.endsAtNarration) return next(request);
  const asked = request.messages.findLast(({ role }) => role === "user")?.text ?? "";
  const patterns = request.tools.map(({ name }) => patternFor(name)).filter((pattern) => !pattern.test(asked));
  const namesTool = (text: string): boolean => patterns.some((pattern) => pattern.test(text));
  let isBrokenOff = false;
  function upToHere(text: string): string | undefined {
    const early = text.slice(0, -PATIENCE);
    isBrokenOff = early.length < 20 * PATIENCE && namesTool(early);
    return isBrokenOff ? text : undefined;
  }
  const reply = await hangUpOn(upToHere, request, next);
  const isNarration = reply.calls.length === 0 && namesTool(reply.text);
  return isNarration ? { ...reply, narration: isBrokenOff ? "broken-off" : "whole" } : reply;
};
