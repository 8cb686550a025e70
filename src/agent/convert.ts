import type { Attachment } from "../core/messages.ts";
import type { RunContext } from "../core/run-context.ts";
import { isConvertible, readDocument, typeOf } from "../input/files/index.ts";
import { SizeLimit } from "../input/text.ts";
import { essentialsOf } from "../reading/essentials.ts";

/** A search may walk any number of files. */
const MOST_KEPT = 500;

/** `ctx.convert`. What it gives is kept, both for a second call and for the answer's sources. */
export const convertFile: RunContext["convert"] = async (context, file, name) => {
  const { run, settings, conversation } = context;
  const { instruction: prompt = "" } = conversation;
  const { converters, maxInput } = settings;
  const reading = { limit: new SizeLimit(maxInput), notice: run.notice, signal: run.signal, converters, prompt };
  let parts: Attachment[] = [{ name, text: file as string }];
  if (typeof file !== "string") {
    if (!isConvertible(name, await typeOf(file), reading)) return undefined;
    const known = run.calls.some(({ change }) => change) ? undefined : run.documents.get(name);
    if (known) return known;
    reading.limit.add(file.size, name);
    parts = await readDocument(file, name, reading);
  }
  // A text that may be edited must be seen as it is.
  if (run.need === "look") parts = await essentialsOf(context, parts, prompt);
  run.documents.delete(name);
  run.documents.set(name, parts);
  for (const oldest of run.documents.keys().take(Math.max(0, run.documents.size - MOST_KEPT)))
    run.documents.delete(oldest);
  return parts;
};
