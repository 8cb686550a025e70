// What the model is asked for an edit. The examples are earlier turns, which a server reads only once.
import { type CallDraft, type CallRecord, isObject, type Message, parseJson } from "#plugin-api";
import { resultsAlone } from "../lib/results-alone.ts";
import { AT_THE_END, type Place } from "./places.ts";
import { linesIn, spliced } from "./splice.ts";

const CHOICE_TOKENS = 150;
/** What a rewrite may take beyond the old lines' characters. A model that has ended its block may go on to explain it. */
const SPARE_TOKENS = 150;
const ALL_DONE = "nothing more";

const fromUser = (text: string): Message => ({ role: "user", text });
const said = (text: string): Message => ({ role: "assistant", text });
const whereQuestion = (labels: string[], task: string): Message => fromUser(`${labels.join("\n")}\n\nTask: ${task}`);

const CHOICE_EXAMPLES: Message[] = [
  { role: "system", text: "Say which of the listed lines of a file a task is about." },
  whereQuestion(["north > gate: shut", "south > gate: shut", AT_THE_END], "open the south gate"),
  said('{"line": "south > gate: shut"}'),
  whereQuestion(["Mia Roth,7", "Mia Voss,9", AT_THE_END], "put in Tom Hale, 9"),
  said(`{"line": "${AT_THE_END}"}`),
  whereQuestion(["sand the door", AT_THE_END], "the door is sanded, take it out"),
  said('{"line": "sand the door"}'),
];

/** By their text, since a model takes a number of the task for a place's. Gives nothing if it finds all done. */
export async function choosePlace(
  ask: CallDraft["ask"],
  places: Place[],
  task: string,
  mayStop: boolean,
): Promise<Place | undefined> {
  const labels = [...places.map(({ label }) => label), ...(mayStop ? [ALL_DONE] : [])];
  const format = { type: "object", properties: { line: { enum: labels } }, required: ["line"] };
  const form = parseJson((await ask([...CHOICE_EXAMPLES, whereQuestion(labels, task)], format, CHOICE_TOKENS)).text);
  return places[Math.max(0, isObject(form) ? labels.indexOf(String(form.line)) : 0)];
}

function blockOf(lines: string[]): string {
  const fence = lines.some((line) => line.includes("```")) ? "````" : "```";
  return `${fence}\n${lines.join("\n")}\n${fence}`;
}

const editQuestion = (lines: string[], task: string): Message =>
  fromUser(`${blockOf(lines)}\n\nUpdate the file: ${task}`);

const EDIT_EXAMPLES: Message[] = [
  {
    role: "system",
    text: "You edit a file as the user asks. Make the smallest change that does it. Reply with the whole new file in one code block, and nothing else.",
  },
  editQuestion(["south:", "  gate: shut", "  lamps: 4"], "öffne das Südtor in yard.yaml"),
  said(blockOf(["south:", "  gate: open", "  lamps: 4"])),
  editQuestion(["oil the hinge", "sand the door", "paint the shed"], "the door is sanded, take it out of jobs.txt"),
  said(blockOf(["oil the hinge", "paint the shed"])),
];

/** The lines of a place with the model's change. It is shown them under their headings, as if they were the file. */
export async function rewrite(
  { ask, request: { messages }, task: typed }: CallDraft,
  calls: CallRecord[],
  path: string,
  old: string[],
  { headings }: Place,
  task: string,
  sources: Message[],
): Promise<string[] | undefined> {
  const isOfFile = (id: string): boolean =>
    calls.some((call) => call.id === id && (call.targets.includes(path) || call.status !== "ok"));
  const prompt = messages.findLast(({ role }) => role === "user");
  // What was piped in or looked up may be what is to be put in.
  const known = messages.filter((message) =>
    message.role === "tool"
      ? !isOfFile(message.callId)
      : message === prompt
        ? message.text.trim() !== typed
        : message.role === "assistant" && !!message.calls?.length,
  );
  const material = [...sources, ...resultsAlone(known)];
  const shown = [...headings, ...old];
  const most = material.length > 0 ? undefined : shown.join("\n").length + task.length + SPARE_TOKENS;
  const { text, isCut } = await ask([...EDIT_EXAMPLES, ...material, editQuestion(shown, task)], undefined, most);
  const written = linesIn(text, isCut ? [] : shown);
  if (!written) return undefined;
  const changed = spliced(shown, written);
  // The headings do not stand right above these lines, so nothing may be done to them here.
  return headings.every((line, at) => line === changed[at]) ? changed.slice(headings.length) : undefined;
}
