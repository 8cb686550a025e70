import { AgentError, toAgentError } from "../base/errors.ts";
import { duration, shorten } from "../base/text.ts";
import { onAnswer } from "../core/answer.ts";
import { partEnd, tailOf } from "../core/context/split.ts";
import type { TokenMeter } from "../core/context/tokens.ts";
import type { Fitted } from "../core/loop.ts";
import type { Attachment, Image, Input } from "../core/messages.ts";
import type { Answer } from "../core/run.ts";
import type { RunContext } from "../core/run-context.ts";
import { ask } from "./ask.ts";
import { asAttachments, tokensIn } from "./attachments.ts";
import { type Reading, readParts } from "./parts.ts";
import { picking } from "./pick.ts";
import { attachmentsOf, lengthOf, type Part, splitIntoParts } from "./pieces.ts";
import { CHOICES, checkPlan, type Overflow, type Plan } from "./plan.ts";
import { reduce } from "./reduce.ts";
import { REPLY_TOKENS, secondsFor } from "./time.ts";

/** A part's findings may take this share of a part, so that each round leaves less to read. */
const FINDINGS_SHARE = 1 / 3;
const MAX_ROUNDS = 8;

function joined(attachments: Attachment[]): string {
  const texts = attachments.filter(({ text }) => text !== "");
  return texts.map(({ name, text }) => (texts.length > 1 ? `==> ${name} <==\n${text}` : text)).join("\n\n");
}

/** The name and the header of the last attachment, if its start is cut off. */
function openingOfTail(attachments: Attachment[], room: number, meter: TokenMeter): string {
  const last = attachments.findLast(({ text }) => text !== "");
  if (!last || meter.text(last.text) <= room) return "";
  const lines = [last.name !== "stdin" && `==> ${last.name} <==`, last.header].filter(Boolean);
  const opening = lines.map((line) => `${line}\n`).join("");
  return meter.text(opening) < room / 4 ? opening : "";
}

/** An input that fits, made in the plan's way. With `map` the reading gives the answer itself. */
export async function fitInput(
  context: RunContext,
  input: Fitted,
  plan: Plan,
  overflow: Overflow,
): Promise<Fitted | Answer> {
  const { run, meter } = context;
  checkPlan(context, input, plan);
  const { way, room, parts } = overflow;
  const images = input.attachments.flatMap((attachment) => attachment.images ?? []);
  const size = `The input is about ${plan.tokens} tokens, more than the context of ${context.model.contextSize} has room for.`;
  const tokens = tokensIn(context, input.attachments);

  if (way === "head" || way === "tail") {
    const text = joined(input.attachments);
    const opening = way === "tail" ? openingOfTail(input.attachments, room, meter) : "";
    const kept =
      way === "head" ? text.slice(0, partEnd(text, 0, room, meter)) : tailOf(text, room - meter.text(opening), meter);
    const share = `the ${way === "head" ? "first" : "last"} ${kept.length} of ${text.length} characters`;
    run.notice("input_cut", `${size} Only ${share} are read.`);
    run.noteReading({ way, tokens, read: meter.text(kept), isWhole: false });
    return { ...input, attachments: [{ name: share, text: opening + kept, images }] };
  }
  if (parts.length === 0) return reduce(context, input, overflow);
  if (way === "map" && images.length > 0) throw new AgentError("usage", "--overflow map reads text alone, not images.");
  const seconds = secondsFor(context, tokens, way === "map" ? tokens : (parts.length + 1) * REPLY_TOKENS);
  const time = seconds ? ` That takes about ${duration(seconds * 1000)}.` : "";
  run.notice("input_split", `${size} It is read in ${parts.length} parts, by --overflow ${way}.${time}`);
  run.noteReading({ way, tokens, read: tokens, isWhole: true });
  if (way === "map") return mapParts(context, input.prompt, parts);
  if (way === "pick") return pickLines(context, input, overflow, images);
  const findings = await gatherFindings(context, input.prompt, overflow);
  return {
    prompt: `The input above holds notes on each part of one long text. Use all of the notes for this task: ${input.prompt}`,
    attachments: [{ name: "stdin", text: findings, images }],
    advice: input.advice,
  };
}

async function pickLines(
  context: RunContext,
  input: Input,
  overflow: Overflow,
  images: Image[],
): Promise<Fitted | Answer> {
  const { meter, run, settings } = context;
  const picked: string[] = [];
  await readParts(context, overflow.parts, picking(input, overflow.partSize), (lines) => picked.push(lines));
  const text = picked.filter(Boolean).join("\n") || "(The whole text was read, and no line bears on the task.)";
  if (meter.text(text) <= overflow.room) return { ...input, attachments: [{ name: "stdin", text, images }] };
  // Notes would drop items of a list that is this long, so each share of it gets its own answer.
  const isMapped = !settings.answerFormat && images.length === 0;
  const size = isMapped ? Math.min(overflow.partSize, context.model.contextSize * 0.35) : overflow.partSize;
  const parts = await splitIntoParts(asAttachments(text), size, meter, run.signal);
  run.notice(
    "input_split",
    `The lines that bear on the prompt are still too long, and are read in ${parts.length} parts.`,
  );
  if (isMapped) return mapParts(context, input.prompt, parts);
  const findings = await gatherFindings(context, input.prompt, { ...overflow, parts });
  return { ...input, attachments: [{ name: "stdin", text: findings, images }] };
}

async function mapParts(context: RunContext, instruction: string, parts: Part[]): Promise<Answer> {
  const { run, conversation } = context;
  let [text, separator] = ["", ""];
  try {
    const reading: Reading = {
      async read(context, part) {
        const prompt = `${instruction}\n\n(Reply with the result alone, with no greeting and no remark.)`;
        const answer = await ask(context, { prompt, attachments: attachmentsOf(part, true) }, {});
        // A small model copies the tags that its part came in.
        return part.some(({ text }) => text.includes("<input"))
          ? answer
          : answer.replace(/^<input.*>\n|\n<\/input>$/gm, "");
      },
    };
    await readParts(context, parts, reading, (answer, part) => {
      text += separator + answer;
      run.emit({ type: "text", delta: separator + answer, step: run.step, final: true });
      separator = part.at(-1)?.text.endsWith("\n\n") ? "\n\n" : "\n";
    });
    conversation.prompt = { role: "user", text: instruction };
    conversation.messages.push(conversation.prompt, { role: "assistant", text });
    await onAnswer(context, text, false);
  } catch (error) {
    // The parts that were printed stay in the result.
    if (!run.signal.aborted) run.fail(toAgentError(error));
  }
  return { text };
}

async function gatherFindings(context: RunContext, prompt: string, overflow: Overflow): Promise<string> {
  const { meter, settings } = context;
  const { room, partSize } = overflow;
  const instruction = `The input above is one part of a longer text. Write short notes on what this part says for the task below, with exact names and numbers.\nTask: ${prompt}`;
  const maxTokens = Math.min(Math.floor(partSize * FINDINGS_SHARE), settings.maxTokens ?? Infinity);
  const reading: Reading = {
    read: (context, part, wasCut) =>
      ask(
        context,
        {
          prompt: wasCut ? `${instruction}\nUse at most three sentences.` : instruction,
          attachments: attachmentsOf(part),
        },
        { maxTokens },
      ),
    mayBeShorter: true,
  };
  let { parts } = overflow;
  for (let round = 1; ; round++) {
    const notes: string[] = [];
    await readParts(context, parts, reading, (answer, part) => {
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
    parts = await splitIntoParts([{ name: "stdin", text: findings }], partSize, meter, context.run.signal);
    context.run.notice("input_split", `The findings are still too long, and are combined in ${parts.length} parts.`);
  }
}
