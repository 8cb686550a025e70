// A small model can neither retype a file nor quote from it inside JSON. So code finds the lines, the model rewrites
// them as plain text, and code fills in the server's own call.
import { plainText, replaced } from "../../base/difference.ts";
import { isObject, type JsonObject, parseJson, scalarsIn } from "../../base/json.ts";
import type { RunContext } from "../../core/run-context.ts";
import { EDIT_CALLER, fileReaders } from "../../core/tool-traits.ts";
import type { Tool } from "../../core/tools.ts";
import type { AskForm, Choice } from "../forms.ts";
import { asResults, fromUser, type Progress } from "../transcript.ts";
import { type Place, placesIn, wholeOf } from "./places.ts";
import { asReplacement, linesIn, spliced } from "./splice.ts";

export interface Edit {
  tool: Tool;
  arguments: JsonObject;
}

/** A file of no more is rewritten whole. */
const SHORT = { lines: 8, characters: 600 };
const MOST_TRIES = 2;
/** A task of more is no text that is meant to be put in as it stands. */
const LONGEST_VALUE = 20;
const CHOICE_TOKENS = 150;
const ORDER =
  "You edit a file as the user asks. Make the smallest change that does it. Reply with the whole new text in one code block, and nothing else.";

/** The file as the hooks let the model have it, and as it is. Gives nothing if it is empty, or cannot be read. */
async function read(
  context: RunContext,
  { server }: Tool,
  path: string,
): Promise<{ shown: string; exact: string } | undefined> {
  const [reader] = fileReaders(context.toolbox.tools.filter((tool) => tool.server === server));
  if (!reader) return undefined;
  const quiet = { ...context, callers: [EDIT_CALLER], isQuiet: true };
  const { status, text } = await context.callTool(quiet, `${server}/${reader.tool}`, {
    [reader.roles.places[0] ?? ""]: path,
  });
  const exact = context.run.calls.at(-1)?.text ?? "";
  return status === "ok" && !context.run.calls.at(-1)?.isEmpty && exact.trim()
    ? { shown: plainText(text), exact }
    : undefined;
}

async function choose(
  ask: AskForm,
  places: Place[],
  path: string,
  task: string,
  mayStop: boolean,
): Promise<Place | undefined> {
  const labels = [...places.map(({ label }) => label), ...(mayStop ? ["nowhere, since all of it is done"] : [])];
  // By their text, since a model takes a number of the task for a place's.
  const format = { type: "object", properties: { place: { enum: labels } }, required: ["place"] };
  const question = `Places in ${path}:\n${labels.map((label) => JSON.stringify(label)).join("\n")}\n\nTask: ${task}\nIn which place must the file be changed? Reply as {"place": "…"}.`;
  const form = parseJson((await ask([fromUser(question)], format, CHOICE_TOKENS)).text);
  return places[Math.max(0, isObject(form) ? labels.indexOf(String(form.place)) : 0)];
}

async function rewrite(
  ask: AskForm,
  progress: Progress,
  path: string,
  old: string[],
  { headings }: Place,
  order: string,
): Promise<string[] | undefined> {
  const isOfFile = (id: string): boolean =>
    progress.calls.some((call) => call.id === id && (call.targets.includes(path) || call.status !== "ok"));
  const isEarlier = progress.messages.findLastIndex(({ role }) => role === "user");
  const known = progress.messages.filter((message, at) =>
    message.role === "tool"
      ? !isOfFile(message.callId)
      : at === isEarlier
        ? message.text.trim() !== progress.task
        : message.role === "assistant",
  );
  const fence = old.some((line) => line.includes("```")) ? "````" : "```";
  const where = headings.length > 0 ? `These lines stand under ${headings.slice(-2).join(" > ")}\n` : "";
  const { text, isCut } = await ask([
    { role: "system", text: ORDER },
    ...asResults({ ...progress, messages: known }),
    fromUser(`${where}${fence}\n${old.join("\n")}\n${fence}\n\nUpdate the file: ${order}`),
  ]);
  const written = isCut ? undefined : linesIn(text, [...headings, ...old]);
  while (written && headings.includes(written[0]?.trim() ?? "") && written[0]?.trim() !== old[0]?.trim())
    written.shift();
  const isEcho = (line: string): boolean =>
    !old.includes(line) &&
    /^\W+/.test(line) &&
    order.split("\n").some((own) => own.length > LONGEST_VALUE && line.includes(own));
  return (
    written &&
    spliced(
      old,
      written.filter((line) => !isEcho(line)),
    )
  );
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
  const task = progress.task.replaceAll(path, "the file");
  const edited = new Set(
    made.flatMap((call) => (scalarsIn(call.arguments).at(-1) ?? "").split("\n")).filter((line) => line.trim()),
  );
  let places = isShort
    ? [wholeOf(lines)]
    : await placesIn(
        lines,
        path,
        `${task} ${purpose.replaceAll(path, "")}`,
        (line) => !edited.has(line),
        context.run.signal,
      );
  const failed =
    own.at(-1)?.status === "error"
      ? progress.messages.findLast((message) => message.role === "tool" && message.callId === own.at(-1)?.id)
      : undefined;
  const meaning = purpose === progress.task ? "" : `\nThat is: ${purpose.replaceAll(path, "the file")}`;
  const order = `${task}${meaning}${failed ? `\nThe last try went wrong. ${failed.text.split("\n")[0]}` : ""}`;
  for (let tries = 0; tries < MOST_TRIES && places.length > 0; tries++) {
    const place = isShort ? places[0] : await choose(ask, places, path, progress.task, made.length > 0);
    if (!place) break;
    const old = lines.slice(place.start, place.end);
    const changed = await rewrite(ask, progress, path, old, place, order);
    if (changed && changed.join("\n") !== old.join("\n"))
      return callFor(
        progress.tools,
        tool,
        path,
        file.exact,
        asReplacement(lines, lines.toSpliced(place.start, old.length, ...changed)),
      );
    places = places.filter((other) => other !== place);
  }
  return "done";
}
