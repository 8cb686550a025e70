import { isObject, mapValues, parseJson } from "../base/json.ts";
import { shorten, wordsOf } from "../base/text.ts";
import { askingFor } from "../core/answer.ts";
import { askAside } from "../core/generate.ts";
import type { Message } from "../core/messages.ts";
import type { RunContext } from "../core/run-context.ts";
import { type Asker, takeTurn } from "../core/step.ts";
import { taskOf } from "../core/task.ts";
import { EDIT_CALLER } from "../core/tool-traits.ts";
import type { Tool } from "../core/tools.ts";
import { Step } from "./step.ts";
import { fromUser } from "./transcript.ts";

const FILE_NAME = /(?<![\p{L}\d_-])([\p{L}\d_-]+)\.[a-z][a-z\d]{1,4}\b/gu;
const SHORTEST_STEM = 4;
const LONGEST_RECALLED = 800;
const CHECK = fromUser(
  'Did you answer my request, or do you need access to my data for it? Reply as {"answered": true} or {"answered": false}.',
);
const CHECK_FORM = { type: "object", properties: { answered: { type: "boolean" } }, required: ["answered"] };

/** Whether the prompt has a file's name, or the stem of one that was listed. A hint only: the model may still just answer. */
function speaksOfFile({ run }: RunContext, prompt: string): boolean {
  const words = new Set(wordsOf(prompt));
  const stems = run.calls.flatMap(({ text }) =>
    [...text.matchAll(FILE_NAME)].map(([, stem = ""]) => stem.toLowerCase()),
  );
  return !!prompt.match(FILE_NAME) || stems.some((stem) => stem.length >= SHORTEST_STEM && words.has(stem));
}

/** A search has a `query` too. */
const takesSql = ({ roles, description, inputSchema }: Tool): boolean =>
  !!roles.statement && /sql|\bselect\b/i.test(description + JSON.stringify(inputSchema));

/** A server whose tools take no path and no SQL, such as a calculator or a search, may know what the model only thinks it does. */
const offersKnowledge = (tools: Tool[]): boolean =>
  Map.groupBy(tools, ({ server }) => server)
    .values()
    .some((own) => own.every((tool) => tool.roles.places.length === 0 && !takesSql(tool)));

/** A model may take a prompt for a general one, and notice only as it answers that it is not. */
const answerUnaided =
  (context: RunContext): Asker =>
  async (request) => {
    const format = context.settings.answerFormat;
    const inFormat = format && {
      ...askingFor(format),
      format: format.grammar,
      messages: [...request.messages, fromUser(format.instruction)],
    };
    const reply = await context.model.reply({ ...request, ...inFormat });
    // A bare label or value does not show whether the model had what it needed.
    if (format) return reply;
    const messages: Message[] = [...request.messages, { role: "assistant", text: reply.text }, CHECK];
    const form = parseJson((await askAside(context, { messages, format: CHECK_FORM, maxTokens: 12 }))?.text ?? "");
    return isObject(form) && form.answered === false ? { ...reply, shortfall: "It needs the user's data." } : reply;
  };

/** Where code has filled in a whole file, the model need not read that back. */
function forgetFilledFiles({ conversation, run }: RunContext): void {
  const steps = run.calls.flatMap(({ caller, step }) => (caller === EDIT_CALLER ? step : []));
  const ids = run.calls.flatMap(({ id, step, caller }) => (!caller && steps.includes(step) ? id : []));
  for (const call of conversation.messages.flatMap((message) => (message.role === "assistant" && message.calls) || []))
    if (ids.includes(call.id))
      call.arguments = mapValues(call.arguments, (value) =>
        typeof value === "string" ? shorten(value, LONGEST_RECALLED) : value,
      );
}

/** The loop's second way to take a step. */
export const guidedTurn: RunContext["guidedTurn"] = async (context, planned) => {
  const { run, conversation, settings } = context;
  const { messages, prompt, instruction = "", hasMaterial: hasText } = conversation;
  if (planned.tools.length === 0 && run.calls.every(({ caller }) => caller)) return takeTurn(context, planned);
  forgetFilledFiles(context);
  // A later turn of a chat means what the earlier ones make it mean, and the prompts of a batch may differ in their need.
  const isFirstTurn = messages.find(({ role }) => role !== "system") === prompt;
  const standsAlone = isFirstTurn && (hasText || run.options.line === undefined);
  const { need, wish } = standsAlone ? await taskOf(context, hasText ? "toolsAndText" : "tools", instruction) : {};
  const isGeneral =
    need === "general" &&
    (hasText || !offersKnowledge(planned.tools)) &&
    !speaksOfFile(context, instruction) &&
    messages.at(-1) === prompt &&
    !planned.decoding;
  // A small model that sees a tool uses it.
  if (isGeneral) {
    const unaided = { ...planned, tools: [], think: settings.think ?? false, isOpen: true };
    const reply = await takeTurn(context, unaided, answerUnaided(context));
    if (!reply.shortfall) return reply;
  }
  // What seemed general and needs the user's data after all is a question on them.
  if (need !== "general" || isGeneral) run.need ??= need === "general" ? "look" : need;
  return takeTurn(context, planned, (request, narrowing) => new Step(context, request, wish).take(narrowing));
};
