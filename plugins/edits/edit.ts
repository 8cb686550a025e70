// A small model can neither retype a file nor quote from it inside JSON. So code finds the lines, the model rewrites
// them as plain text, and code fills in the server's own call.
import { parse } from "node:path";
import {
  type CallDraft,
  type Context,
  fileReaders,
  type JsonObject,
  type Message,
  parseJson,
  plainText,
  replaced,
  scalarsIn,
  type Tool,
  wordsOf,
} from "#plugin-api";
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
  ctx: Context,
  { server }: Tool,
  path: string,
): Promise<{ shown: string; exact: string } | undefined> {
  const [reader] = fileReaders(ctx.tools.filter((tool) => tool.server === server));
  if (!reader) return undefined;
  const args = { [reader.roles.places[0] ?? ""]: path };
  const { status, text } = await ctx.callTool(`${server}/${reader.tool}`, args, { quiet: true, whole: true });
  const exact = ctx.calls.at(-1)?.text ?? "";
  return status === "ok" && !ctx.calls.at(-1)?.isEmpty && exact.trim() ? { shown: plainText(text), exact } : undefined;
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
function otherFilesMeant({ calls }: Context, messages: Message[], path: string, words: string): Message[] {
  const others = calls
    .flatMap(({ caller, effect, targets }) => (caller && effect === "read" ? targets : []))
    .filter((other) => other !== path && words.includes(parse(other).name));
  return messages.filter(({ role, text }) => role === "user" && others.some((other) => text.startsWith(`${other} `)));
}

/** Gives nothing where there is no text to edit, and "done" where the model finds nothing to change. */
export async function editByCode(draft: CallDraft, path: string, ctx: Context): Promise<Edit | "done" | undefined> {
  const { tool, purpose, task, paraphrase, ask, request } = draft;
  const calls = ctx.calls.filter(({ caller }) => !caller);
  const own = calls.filter(({ targets, likelyEffect }) => targets.includes(path) && likelyEffect !== "read");
  const made = own.filter(({ change }) => change);
  const file = await read(ctx, tool, path);
  if (!file) return undefined;
  const lines = file.shown.replace(/\n$/, "").split("\n");
  const isShort = lines.length <= SHORT.lines && file.shown.length <= SHORT.characters;
  // Asked again, a model would add its line a second time.
  if (isShort && made.length > 0) return "done";
  const edited = new Set(
    made.flatMap((call) => (scalarsIn(call.arguments).at(-1) ?? "").split("\n")).filter((line) => line.trim()),
  );
  let places = isShort
    ? [wholeOf(lines)]
    : await placesIn(lines, path, `${task} ${purpose}`.replaceAll(path, ""), (line) => !edited.has(line), ctx.signal);
  const failed =
    own.at(-1)?.status === "error"
      ? request.messages.findLast((message) => message.role === "tool" && message.callId === own.at(-1)?.id)
      : undefined;
  const order = `${task}${failed ? `\nThe last try went wrong. ${failed.text.split("\n")[0]}` : ""}`;
  const sources = otherFilesMeant(ctx, request.messages, path, `${task} ${purpose}`);
  for (let tries = 0; tries < MOST_TRIES && places.length > 0; tries++) {
    // If the model's own choice came to nothing, the best match gets its turn.
    const place =
      isShort || (tries > 0 && made.length === 0) ? places[0] : await choosePlace(ask, places, task, made.length > 0);
    if (!place) break;
    const old = lines.slice(place.start, place.end);
    let changed = await rewrite(draft, calls, path, old, place, order, sources);
    const lost = changed && unmentionedLoss(old, changed, task);
    if (lost) {
      const again = `${paraphrase ?? order}\nKeep the line "${lost.trim()}", unless I have said to remove it.`;
      changed = await rewrite(draft, calls, path, old, place, paraphrase ? `${order}\n${again}` : again, sources);
    }
    if (changed && changed.join("\n") !== old.join("\n")) {
      const all = lines.toSpliced(place.start, old.length, ...changed);
      const needsCommas = parseJson(file.shown) !== undefined && parseJson(all.join("\n")) === undefined;
      const mended = needsCommas ? withCommas(all, place.start - 1, place.start + changed.length) : all;
      return callFor(request.tools, tool, path, file.exact, asReplacement(lines, mended));
    }
    places = places.filter((other) => other !== place);
  }
  return "done";
}
