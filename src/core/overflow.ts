import { AgentError } from "./errors.ts";
import { type Attachment, type Input, userMessage } from "./messages.ts";
import { readParts } from "./parts.ts";
import { lengthOf, type Part, splitIntoParts, tableHeader } from "./pieces.ts";
import { partEnd, tailOf } from "./split.ts";
import { previewTools } from "./step.ts";
import type { Task } from "./task.ts";
import { shorten } from "./text.ts";
import { promptLimit, type TokenMeter } from "./tokens.ts";
import type { Tool } from "./tools.ts";

/** For what is said around a part or the findings. */
const FRAME_TOKENS = 80;
const LEAST_ROOM = 64;
/** A part's findings may take this share of a part, so that each round leaves less to read. */
const FINDINGS_SHARE = 1 / 3;
const MAX_ROUNDS = 8;
const CHOICES = "--overflow head or --overflow tail to keep one end, a larger --num-ctx, or less input";

/** How an input will be read. */
export interface Plan {
  /** Of the first request, were the input sent whole. */
  tokens: number;
  tools: Tool[];
  /** Only when it does not fit. */
  overflow?: { room: number; parts: Part[]; partSize: number };
}

function joined(attachments: Attachment[]): string {
  const texts = attachments.filter(({ text }) => text !== "");
  return texts.map(({ name, text }) => (texts.length > 1 ? `==> ${name} <==\n${text}` : text)).join("\n\n");
}

/** The name and the header of the last attachment, if its start is cut off. */
function openingOfTail(attachments: Attachment[], room: number, meter: TokenMeter): string {
  const last = attachments.findLast(({ text }) => text !== "");
  if (!last || meter.text(last.text) <= room) return "";
  const lines = [last.name !== "stdin" && `==> ${last.name} <==`, tableHeader(last)].filter(Boolean);
  const opening = lines.map((line) => `${line}\n`).join("");
  return meter.text(opening) < room / 4 ? opening : "";
}

/** `tightness` below 1 leaves more room, for when Ollama has refused what the estimate allowed. */
export async function planInput(task: Task, input: Input, tightness = 1): Promise<Plan> {
  const { conversation, meter, model, settings, toolbox } = task;
  const system = conversation.messages.filter(({ role }) => role === "system");
  const limit = Math.floor(promptLimit(model.contextSize) * tightness);
  const whole = meter.request([...system, userMessage(input)], []);
  const sizeOf = (tools: Tool[]): number => meter.request([], tools);
  const fitsAnyway = whole + sizeOf(toolbox.offered) <= limit && !settings.isDryRun;
  const tools = fitsAnyway ? toolbox.offered : await previewTools(task, [...system, userMessage(input)]);
  const plan = { tokens: whole + sizeOf(tools), tools };
  if (plan.tokens <= limit || input.attachments.every(({ text }) => text === "")) return plan;
  const pictures = input.attachments.filter(({ images }) => images?.length);
  const bare = { ...input, attachments: pictures.map((attachment) => ({ ...attachment, text: "" })) };
  const forPart = limit - FRAME_TOKENS - meter.request([...system, userMessage(bare)], []);
  const room = forPart - sizeOf(tools);
  // When it is not the material that is too long, cutting that cannot help. Ollama has the last word then.
  if (room < LEAST_ROOM && plan.tokens <= model.contextSize) return plan;
  if (room < LEAST_ROOM)
    throw tooLong(task, plan, "The prompt and the tools leave no room. Raise --num-ctx, or offer fewer tools.");
  // A mapped part's answer may be as long as the part.
  const partSize =
    settings.overflow === "map"
      ? Math.min(forPart, model.contextSize * 0.35, (settings.maxTokens ?? Infinity) * 0.6)
      : forPart;
  const parts = await splitIntoParts(input.attachments, partSize, meter, task.run.signal);
  return { ...plan, overflow: { room, partSize, parts } };
}

function tooLong({ model }: Task, { tokens }: Plan, advice: string): AgentError {
  const sizes = `The input is about ${tokens} tokens, and a context of ${model.contextSize} has room for ${promptLimit(model.contextSize)}.`;
  return new AgentError("input_too_long", `${sizes} ${advice}`);
}

/** Throws unless the plan can be carried out. */
function checkPlan(task: Task, input: Input, plan: Plan): void {
  const { overflow: mode, maxParts } = task.settings;
  const count = plan.overflow?.parts.length;
  if (count === undefined || mode === "head" || mode === "tail") return;
  if (mode === "fail") throw tooLong(task, plan, `Use --overflow combine to read it in parts, ${CHOICES}.`);
  if (mode === "map" && task.settings.answerShape) {
    const advice = "Use --overflow combine for one answer, or --each for one a line.";
    throw new AgentError(
      "usage",
      `--overflow map gives an answer for each part, but --schema and --choice ask for one. ${advice}`,
    );
  }
  if (input.prompt === "")
    throw tooLong(task, plan, `To read it in parts, give an instruction as the prompt. Or use ${CHOICES}.`);
  if (count > maxParts) {
    const advice = `That is ${count} parts, and a CPU may need minutes for each. Use --max-parts ${count} to read them all, with --overflow combine or map; or ${CHOICES}.`;
    throw tooLong(task, plan, advice);
  }
}

/** `--dry-run`: the plan is the answer, and the exit code says whether a real run would start. */
export async function describePlan(task: Task, input: Input): Promise<void> {
  const { run, model, settings } = task;
  const plan = await planInput(task, input);
  const isSplit = settings.overflow !== "head" && settings.overflow !== "tail";
  const parts = (isSplit && plan.overflow?.parts.length) || 1;
  const tools = plan.tools.map(({ name }) => name);
  run.plan = { tokens: plan.tokens, context: model.contextSize, parts, tools };
  run.answer = `tokens: about ${plan.tokens}\ncontext: ${model.contextSize}\nparts: ${parts}\ntools: ${tools.join(", ") || "none"}`;
  checkPlan(task, input, plan);
}

/** An input that fits, made as `--overflow` says. With `map` there is none, since the answer is then complete. */
export async function fitInput(task: Task, input: Input, plan: Plan): Promise<Input | undefined> {
  const { run, meter, settings } = task;
  checkPlan(task, input, plan);
  if (!plan.overflow) return input;
  const { room, parts } = plan.overflow;
  const images = input.attachments.flatMap((attachment) => attachment.images ?? []);
  const size = `The input is about ${plan.tokens} tokens, more than the context of ${task.model.contextSize} has room for.`;

  if (settings.overflow === "head" || settings.overflow === "tail") {
    const text = joined(input.attachments);
    const opening = settings.overflow === "tail" ? openingOfTail(input.attachments, room, meter) : "";
    const kept =
      settings.overflow === "head"
        ? text.slice(0, partEnd(text, 0, room, meter))
        : tailOf(text, room - meter.text(opening), meter);
    const share = `the ${settings.overflow === "head" ? "first" : "last"} ${kept.length} of ${text.length} characters`;
    run.notice("input_cut", `${size} Only ${share} are read.`);
    return { ...input, attachments: [{ name: share, text: opening + kept, images }] };
  }
  if (settings.overflow === "map" && images.length > 0)
    throw new AgentError("usage", "--overflow map reads text alone, not images.");
  run.notice("input_split", `${size} It is read in ${parts.length} parts.`);
  if (settings.overflow === "map") return void (await mapParts(task, input.prompt, parts));
  const findings = await gatherFindings(task, input.prompt, plan.overflow);
  return {
    prompt: `The input above holds notes on each part of one long text. Use all of the notes for this task: ${input.prompt}`,
    attachments: [{ name: "stdin", text: findings, images }],
  };
}

async function mapParts(task: Task, instruction: string, parts: Part[]): Promise<void> {
  const { run, conversation } = task;
  let separator = "";
  await readParts(task, parts, { instruction, isCopy: true }, (answer, part) => {
    run.answer += separator + answer;
    run.emit({ type: "text", delta: separator + answer, step: run.step, final: true });
    separator = part.at(-1)?.text.endsWith("\n\n") ? "\n\n" : "\n";
  });
  conversation.task = { role: "user", text: instruction };
  conversation.messages.push(conversation.task, { role: "assistant", text: run.answer });
}

async function gatherFindings(task: Task, prompt: string, overflow: NonNullable<Plan["overflow"]>): Promise<string> {
  const { meter, settings } = task;
  const { room, partSize } = overflow;
  const reading = {
    instruction: `The input above is one part of a longer text. Write short notes on what this part says for the task below, with exact names and numbers.\nTask: ${prompt}`,
    maxTokens: Math.min(Math.floor(partSize * FINDINGS_SHARE), settings.maxTokens ?? Infinity),
    afterCut: "Use at most three sentences.",
  };
  let { parts } = overflow;
  for (let round = 1; ; round++) {
    const notes: string[] = [];
    await readParts(task, parts, reading, (answer, part) => {
      const names = part.map(({ name }) => name).filter((name) => name !== "stdin");
      notes.push(
        `Part ${notes.length + 1}${names.length > 0 ? ` (${shorten(names.join(", "), 200)})` : ""}: ${answer}`,
      );
    });
    const findings = notes.join("\n\n");
    if (meter.text(findings) <= room) return findings;
    if (round === MAX_ROUNDS || findings.length >= lengthOf(parts.flat())) {
      throw new AgentError(
        "input_too_long",
        `The findings do not get short enough to combine. Use --overflow map, ${CHOICES}.`,
      );
    }
    parts = await splitIntoParts([{ name: "stdin", text: findings }], partSize, meter, task.run.signal);
    task.run.notice("input_split", `The findings are still too long, and are combined in ${parts.length} parts.`);
  }
}
