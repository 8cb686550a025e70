// A small model can neither retype a file nor quote from it inside JSON. So code finds the lines, the model rewrites
// them as plain text, and code fills in the server's own call.
import { parse } from "node:path";
import { plainText, replaced } from "../../base/difference.ts";
import { type JsonObject, parseJson, scalarsIn } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import type { RunContext } from "../../core/run-context.ts";
import { EDIT_CALLER, fileReaders } from "../../core/tool-traits.ts";
import type { Tool } from "../../core/tools.ts";
import type { AskForm, Choice } from "../forms.ts";
import type { Progress } from "../transcript.ts";
import { placesIn, wholeOf } from "./places.ts";
import { choosePlace, rewrite } from "./questions.ts";
import { asReplacement, withCommas } from "./splice.ts";

export interface Edit {
  tool: Tool;
  arguments: JsonObject;
}

/** A file of no more is rewritten whole. */
const SHORT = { lines: 8, characters: 600 };
const MOST_TRIES = 2;

/** The file as the hooks let the model have it, and as it is. Gives nothing if it is empty, or cannot be read. */
async function read(
  context: RunContext,
  { server }: Tool,
  path: string,
): Promise<{ shown: string; exact: string } | undefined> {
  const [reader] = fileReaders(context.toolbox.tools.filter((tool) => tool.server === server));
  if (!reader) return undefined;
  const quiet = { ...context, callers: [EDIT_CALLER], isQuiet: true, isWhole: true };
  const { status, text } = await context.callTool(quiet, `${server}/${reader.tool}`, {
    [reader.roles.places[0] ?? ""]: path,
  });
  const exact = context.run.calls.at(-1)?.text ?? "";
  return status === "ok" && !context.run.calls.at(-1)?.isEmpty && exact.trim()
    ? { shown: plainText(text), exact }
    : undefined;
}

/** The server's own call for a replacement: its edit if it has one, and else its write. */
function callFor(
  tools: Tool[],
  chosen: Tool,
  path: string,
  exact: string,
  { before, after }: ReturnType<typeof asReplacement>,
): Edit {
  const tool = chosen.roles.edit
    ? chosen
    : (exact.length > SHORT.characters && tools.find(({ server, roles }) => server === chosen.server && roles.edit)) ||
      chosen;
  const { places, edit, content = "" } = tool.roles;
  const pair = edit && { [edit.before]: before, [edit.after]: after };
  const change = pair
    ? edit.list
      ? { [edit.list]: [pair] }
      : pair
    : { [content]: replaced(exact, before, after).text };
  return { tool, arguments: { [places[0] ?? ""]: path, ...change } };
}

/** A small model may write a new item over an old one. That is a line of which no word is left, or is in the task. */
function unmentionedLoss(old: string[], changed: string[], task: string): string | undefined {
  const kept = new Set(wordsOf([task, ...changed].join("\n")));
  const lost = old.filter((line) => wordsOf(line).length > 0 && kept.isDisjointFrom(new Set(wordsOf(line))));
  // Where all are new, as in a translation, that is the task.
  return lost.length * 2 <= Math.max(2, old.length) ? lost[0] : undefined;
}

/** What a plugin has read for the model of another file that `words` name. It may hold what is to be put in. */
function otherFilesMeant({ run }: RunContext, { messages }: Progress, path: string, words: string): Message[] {
  const others = run.calls
    .flatMap(({ caller, effect, targets }) => (caller && effect === "read" ? targets : []))
    .filter((other) => other !== path && words.includes(parse(other).name));
  return messages.filter(({ role, text }) => role === "user" && others.some((other) => text.startsWith(`${other} `)));
}

/** Gives nothing where there is no text to edit, and "done" where the model finds nothing to change. */
export async function editByCode(
  context: RunContext,
  ask: AskForm,
  progress: Progress,
  { tool, purpose }: Choice,
  path: string,
): Promise<Edit | "done" | undefined> {
  const own = progress.calls.filter(({ targets, likelyEffect }) => targets.includes(path) && likelyEffect !== "read");
  const made = own.filter(({ change }) => change);
  const file = await read(context, tool, path);
  if (!file) return undefined;
  const lines = file.shown.replace(/\n$/, "").split("\n");
  const isShort = lines.length <= SHORT.lines && file.shown.length <= SHORT.characters;
  // Asked again, a model would add its line a second time.
  if (isShort && made.length > 0) return "done";
  const task = progress.task;
  const edited = new Set(
    made.flatMap((call) => (scalarsIn(call.arguments).at(-1) ?? "").split("\n")).filter((line) => line.trim()),
  );
  let places = isShort
    ? [wholeOf(lines)]
    : await placesIn(
        lines,
        path,
        `${task} ${purpose}`.replaceAll(path, ""),
        (line) => !edited.has(line),
        context.run.signal,
      );
  const failed =
    own.at(-1)?.status === "error"
      ? progress.messages.findLast((message) => message.role === "tool" && message.callId === own.at(-1)?.id)
      : undefined;
  const order = `${task}${failed ? `\nThe last try went wrong. ${failed.text.split("\n")[0]}` : ""}`;
  const sources = otherFilesMeant(context, progress, path, `${task} ${purpose}`);
  for (let tries = 0; tries < MOST_TRIES && places.length > 0; tries++) {
    // If the model's own choice came to nothing, the best match gets its turn.
    const place =
      isShort || (tries > 0 && made.length === 0)
        ? places[0]
        : await choosePlace(ask, places, progress.task, made.length > 0);
    if (!place) break;
    const old = lines.slice(place.start, place.end);
    let changed = await rewrite(ask, progress, path, old, place, order, sources);
    const lost = changed && unmentionedLoss(old, changed, task);
    if (lost) {
      const again = `${progress.wish ?? order}\nKeep the line "${lost.trim()}", unless I have said to remove it.`;
      changed = await rewrite(ask, progress, path, old, place, progress.wish ? `${order}\n${again}` : again, sources);
    }
    if (changed && changed.join("\n") !== old.join("\n")) {
      const all = lines.toSpliced(place.start, old.length, ...changed);
      const needsCommas = parseJson(file.shown) !== undefined && parseJson(all.join("\n")) === undefined;
      const mended = needsCommas ? withCommas(all, place.start - 1, place.start + changed.length) : all;
      return callFor(progress.tools, tool, path, file.exact, asReplacement(lines, mended));
    }
    places = places.filter((other) => other !== place);
  }
  return "done";
}
