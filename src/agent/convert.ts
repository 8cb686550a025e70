import { fileReadingOf } from "../config/file-reading.ts";
import { beforeRead } from "../core/hooks.ts";
import type { Attachment } from "../core/messages.ts";
import type { Services } from "../core/run-context.ts";
import { kindOfFile, readDocument } from "../input/files.ts";

/** A search may walk any number of files. */
const MOST_KEPT = 500;

/** `ctx.convert`. What it gives is kept, both for a second call and for the answer's sources. */
export const convertFile: Services["convert"] = async (context, file, name) => {
  const { run, settings, conversation, plugins } = context;
  const { instruction: prompt = "" } = conversation;
  const reading = fileReadingOf({ ...settings, plugins }, run, prompt);
  let parts: Attachment[] = [{ name, text: file as string }];
  if (typeof file !== "string") {
    if (!(await kindOfFile(file, name, reading)).isConvertible) return undefined;
    const known = run.calls.some(({ change }) => change) ? undefined : run.documents.get(name);
    if (known) return known;
    reading.limit.add(file.size, name);
    parts = await readDocument(file, name, reading);
  }
  // A text that may be edited must be seen as it is.
  if (run.need === "look") parts = (await beforeRead(context, { prompt, attachments: parts })).attachments;
  run.documents.delete(name);
  run.documents.set(name, parts);
  for (const oldest of run.documents.keys().take(Math.max(0, run.documents.size - MOST_KEPT)))
    run.documents.delete(oldest);
  return parts;
};
