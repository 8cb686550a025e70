// Gathers what an answer may rest on, and has a plugin say where it stands.
import { scalarsIn } from "../base/json.ts";
import type { Source } from "../core/events.ts";
import { firstAnswer } from "../core/hooks.ts";
import type { Attachment, Input } from "../core/messages.ts";
import type { Answer } from "../core/run.ts";
import type { RunContext } from "../core/run-context.ts";
import { fileReaders } from "../core/tool-traits.ts";

/** An answer that is longer than this, and than half of its input, is a new text and makes no claim on the old. */
const LONGEST_SURELY_CITED = 400;

/** What the tools have given: a file under its name, and any other result of the model's own call under the tool's. */
function resultsOf({ run, toolbox }: RunContext): Attachment[] {
  const readers = fileReaders(toolbox.tools);
  const read = run.calls.flatMap((call): Attachment[] => {
    const {
      server,
      tool,
      text,
      targets: [name],
      arguments: args,
    } = call;
    if (call.status !== "ok") return [];
    if (!name || !readers.some((reader) => reader.server === server && reader.tool === tool))
      return call.caller ? [] : [{ name: `${server}/${tool}`, text, kind: "document" }];
    // The lines of a part of a file are not the file's own.
    return run.documents.has(name) ? [] : [{ name, text, kind: Object.keys(args).length > 1 ? "document" : undefined }];
  });
  return [...[...run.documents.values()].flat(), ...read];
}

/** Gives nothing for an answer that rests on no text, and an empty list where no passage supports it. */
export async function sourcesOf(
  context: RunContext,
  { prompt, attachments }: Input,
  answer: Answer,
): Promise<Source[] | undefined> {
  const { run, settings } = context;
  const isComputed =
    run.reading?.sql !== undefined || run.reading?.way === "map" || run.calls.some(({ change }) => change);
  if (isComputed || settings.answerFormat?.choices || settings.wantsCode || !answer.text) return undefined;
  // Of two copies the first is cited, so that must be the one which the user has named.
  const results = resultsOf(context).toSorted(
    (a, b) => Number(prompt.includes(b.name)) - Number(prompt.includes(a.name)),
  );
  const documents = [...(prompt ? attachments : []), ...results].filter(({ text }) => text);
  const length = documents.reduce((sum, { text }) => sum + text.length, 0);
  if (answer.text.length > Math.max(LONGEST_SURELY_CITED, length / 2)) return undefined;
  const sent = run.sent.flat().flatMap(({ role, text }) => (role === "assistant" ? [] : text));
  const said = answer.data === undefined ? answer.text : scalarsIn(answer.data).join("\n");
  const sources = await firstAnswer(context, "findSources", async (plugin, ctx) => {
    const found = await plugin.findSources?.({ prompt, answer: said, documents, sent: [...new Set(sent)] }, ctx);
    if (found && !found.every(({ file, quote }) => typeof file === "string" && typeof quote === "string"))
      throw new Error("each source needs a file and a quote");
    return found || undefined;
  });
  return sources ?? (run.reading && settings.uses("sources") ? [] : undefined);
}
