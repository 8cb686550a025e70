// A request that needs no tool is first sent without any, which saves their tokens and the start of their servers.
import { isObject, parseJson } from "../base/json.ts";
import { wordsOf } from "../base/text.ts";
import { askingFor } from "../core/answer.ts";
import { askAside } from "../core/generate.ts";
import type { Input, Message } from "../core/messages.ts";
import type { RunContext } from "../core/run-context.ts";
import { type Asker, type ReviewedReply, takeTurn } from "../core/step.ts";
import type { Tool } from "../core/tools.ts";
import { purposeOf, standsAlone, taskOf } from "./classify.ts";

const FILE_NAME = /(?<![\p{L}\d_-])([\p{L}\d_-]+)\.[a-z][a-z\d]{1,4}\b/gu;
const SHORTEST_STEM = 4;
const CHECK =
  'Did you answer my request, or do you need access to my data for it? Reply as {"answered": true} or {"answered": false}.';
/** A small model takes an attached text for the data that it has needed, and so would deny the other question. */
const CHECK_WITH_TEXT =
  'Reply {"answered": true} if you have answered, or {"answered": false} if you said that you cannot.';
const CHECK_FORM = { type: "object", properties: { answered: { type: "boolean" } }, required: ["answered"] };

const isGuided = ({ strategy }: RunContext): boolean => strategy.name === "guided";

/** Whether the prompt names an address, a server, a file that is not attached, or the stem of one that was listed. */
function namesOtherData({ run, toolbox }: RunContext, { prompt, attachments }: Input): boolean {
  const words = new Set(wordsOf(prompt));
  const stems = run.calls.flatMap(({ text }) =>
    [...text.matchAll(FILE_NAME)].map(([, stem = ""]) => stem.toLowerCase()),
  );
  return (
    prompt.includes("://") ||
    (prompt.match(FILE_NAME) ?? []).some((file) => !attachments.some(({ name }) => name.endsWith(file))) ||
    stems.some((stem) => stem.length >= SHORTEST_STEM && words.has(stem)) ||
    toolbox.sources.some(({ info }) => words.has(info.name.toLowerCase()))
  );
}

/** A search has a `query` too. */
const takesSql = ({ roles, description, inputSchema }: Tool): boolean =>
  !!roles.statement && /sql|\bselect\b/i.test(description + JSON.stringify(inputSchema));

/** A server with no profile, path or SQL may be a calculator or a search, which knows what the model only thinks it does. */
const offersKnowledge = (tools: Tool[]): boolean =>
  Map.groupBy(tools, ({ server }) => server)
    .values()
    .some((own) => own.every((tool) => !tool.profile && tool.roles.places.length === 0 && !takesSql(tool)));

/** Whether the model, asked apart, finds that the prompt is about the attached text alone, or about general knowledge. */
export async function needsNoTool(context: RunContext, input: Input): Promise<boolean> {
  const { settings, toolbox } = context;
  const hasMaterial = input.attachments.some(({ text, images }) => text || images);
  // The question shows only the prompt. A system prompt may ask for calls, and a plugin's tool may be for this very text.
  const mayBeMeant =
    settings.systemPrompt || toolbox.offered.some((tool) => !tool.profile && "local" in toolbox.providerOf(tool));
  const isOn = isGuided(context) || (context.strategy.name === "auto" && settings.uses("triage") && !mayBeMeant);
  if (!isOn || !standsAlone(context, hasMaterial) || namesOtherData(context, input)) return false;
  if (!hasMaterial && offersKnowledge(toolbox.offered)) return false;
  if (!hasMaterial && !isGuided(context))
    return !settings.isDryRun && (await purposeOf(context, input.prompt)) === "text";
  return (await taskOf(context, hasMaterial ? "toolsAndText" : "tools", input.prompt)).need === "general";
}

/** A model may take a prompt for a general one, and notice only as it answers that it is not. */
const answerAndCheck =
  (context: RunContext): Asker =>
  async (request) => {
    const format = context.settings.answerFormat;
    const inFormat = format && {
      ...askingFor(format),
      format: format.grammar,
      messages: isGuided(context)
        ? [...request.messages, { role: "user", text: format.instruction } as const]
        : request.messages,
    };
    const reply = await context.model.reply({ ...request, ...inFormat });
    // A bare label or value does not show a guided model whether it had what it needed.
    if (format && isGuided(context)) return reply;
    const check: Message = { role: "user", text: context.conversation.hasMaterial ? CHECK_WITH_TEXT : CHECK };
    const messages: Message[] = [...request.messages, { role: "assistant", text: reply.text }, check];
    const form = parseJson((await askAside(context, { messages, format: CHECK_FORM, maxTokens: 12 }))?.text ?? "");
    return isObject(form) && form.answered === false ? { ...reply, shortfall: "It needs the user's data." } : reply;
  };

/** The reply without tools. Gives nothing if the model then says that it needs them. */
export async function turnWithoutTools(context: RunContext): Promise<ReviewedReply | undefined> {
  const { run, settings } = context;
  const think = settings.think ?? (isGuided(context) ? false : undefined);
  const reply = await takeTurn(context, { tools: [], think, isOpen: true }, answerAndCheck(context));
  if (!reply.shortfall) return reply;
  if (isGuided(context)) run.need = "look";
  return undefined;
}
