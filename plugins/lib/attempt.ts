// Asks for an answer in a form, so that "it is not there" is a field and no phrase.
import { type Completion, isObject, parseJson } from "#plugin-api";

/** The answer comes first: a small model cannot say whether a text holds it, but knows once it has tried. */
export const ATTEMPT_FORM = {
  type: "object",
  properties: { answer: { type: "string" }, found: { type: "boolean" } },
  required: ["answer", "found"],
};

export const ATTEMPT_ORDER =
  'Reply as JSON: the "answer", and then "found", which is true if the answer was there and false if not.';

/** Gives nothing if the answer was not found. One that ran long is found, but is no draft. */
export function readAttempt({ text }: Completion): { draft?: string } | undefined {
  const form = parseJson(text);
  if (!isObject(form)) return text.trim() ? {} : undefined;
  return form.found !== false && String(form.answer ?? "").trim() ? { draft: String(form.answer) } : undefined;
}
