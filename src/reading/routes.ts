// Which way an input is read: whole, in parts, or by one of the plugins' readers.
import { asPatch } from "../base/fields.ts";
import { runHook } from "../core/hooks.ts";
import type { Attachment, Input } from "../core/messages.ts";
import type { Plugin } from "../core/plugin.ts";
import type { Excerpt, LongInput, Reader, ReadRequest, ReadResult, Scope, Suitability, Way } from "../core/reader.ts";
import type { RunContext } from "../core/run-context.ts";
import { tokensIn } from "./attachments.ts";

const DEFAULT_MIN_TOKENS = 1000;
/** The meter learns from a reader's own requests, so a text that fitted may since count for more. */
const TOLERANCE = 1.5;

/** A dry run's own figures are those of the first. */
const SCOPES: Scope[] = ["overview", "fact", "every", "figure", "rewrite"];

const RESULT_FIELDS = {
  text: "string",
  note: "string",
  isWhole: "boolean",
  advice: "string",
  tokensRead: "number",
  draft: "string",
  answer: "function",
  checkReply: "function",
  query: "object",
  isCut: "boolean",
  isUnanswered: "boolean",
} as const;

export interface Route {
  /** None for an input that is best sent whole. */
  way?: Way;
  scope?: Scope;
}

/** A reader that suits an input. `takesAll` is for one that does whatever the prompt needs. */
type Candidate = Suitability & { name: string; takesAll?: boolean };

/** Of two with one name, the first replaces the other. */
function readersOf({ plugins }: RunContext): [Plugin, Reader][] {
  const all = plugins.flatMap((plugin) => (plugin.readers ?? []).map((reader): [Plugin, Reader] => [plugin, reader]));
  return all.filter(([, reader]) => all.find(([, { name }]) => name === reader.name)?.[1] === reader);
}

const readerNamed = (context: RunContext, way: Way): [Plugin, Reader] | undefined =>
  readersOf(context).find(([, { name }]) => name === way);

const hasText = ({ attachments }: Input): boolean => attachments.some(({ text }) => text.trim());

/** Gives nothing if the way is no reader's, or the reader has nothing to give. */
export async function readWith(
  context: RunContext,
  way: Way,
  given: Omit<ReadRequest, "maxParts">,
): Promise<ReadResult | undefined> {
  const [plugin, reader] = readerNamed(context, way) ?? [];
  if (!plugin || !reader) return undefined;
  return runHook(context, plugin, "readers", async (ctx) => {
    const returned = await reader.read({ ...given, maxParts: context.settings.maxParts }, ctx);
    if (!returned && (given.mayDecline || given.purpose !== "answer")) return undefined;
    const { text, note, ...others } = asPatch<ReadResult>(returned, RESULT_FIELDS);
    if (text === undefined || !note) throw new Error(`${way} must give a text, and a note of what was read`);
    if (context.meter.text(text) > given.maxTokens * TOLERANCE)
      throw new Error(`${way} gave more than its ${given.maxTokens} tokens`);
    return { text, note, ...others };
  });
}

async function candidatesFor(context: RunContext, input: Input): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const [plugin, reader] of readersOf(context)) {
    const { name } = reader;
    const suits = await runHook(context, plugin, "readers", (ctx) => reader.suits?.(input, ctx));
    if (typeof suits === "object" && Array.isArray(suits?.scopes)) candidates.push({ ...suits, name });
    else if (suits) candidates.push({ name, scopes: SCOPES, takesAll: true });
  }
  return candidates;
}

/** The way for an input that does not fit. With no scope, it is one that accounts for all of the input. */
function wayFor(context: RunContext, input: Input, candidates: Candidate[], scope?: Scope): Way {
  const needed = scope ? [scope] : SCOPES.filter((one) => one !== "rewrite");
  const reader = candidates.find(({ scopes }) => needed.every((one) => scopes.includes(one)));
  if (reader) return reader.name;
  const mayMap = !context.settings.answerFormat && !input.attachments.some(({ images }) => images?.length);
  if (scope) return scope === "rewrite" && mayMap ? "map" : scope === "overview" ? "combine" : "pick";
  return mayMap && context.toolbox.offered.length === 0 ? "map" : "pick";
}

/** The model may choose a figure only where a reader can compute one. */
async function askScope(context: RunContext, prompt: string, candidates: Candidate[] = []): Promise<Scope | undefined> {
  if (context.run.scope) return context.run.scope;
  const hasFigures = candidates.some(({ scopes }) => scopes.includes("figure"));
  return (await (await import("../strategies/classify.ts")).taskOf(context, hasFigures ? "rows" : "text", prompt))
    .scope;
}

/** `ctx.scopeOf`. What the run knows already spares the question. */
export async function scopeOf(
  context: RunContext,
  prompt: string,
  attachments?: Attachment[],
): Promise<Scope | undefined> {
  const { run, settings } = context;
  if (run.need) return run.need === "look" ? "fact" : undefined;
  if (settings.overflow === "auto")
    return askScope(context, prompt, attachments && (await candidatesFor(context, { prompt, attachments })));
  return /^(search|pick|combine)$/.test(settings.overflow) ? "every" : undefined;
}

/** Gives one route, or in a dry run each that the model's answer may lead to. */
export async function chooseRoutes(context: RunContext, input: Input, fits: boolean): Promise<Route[]> {
  const { overflow, isDryRun } = context.settings;
  if (fits && !(hasText(input) && input.prompt)) return [{}];
  if (overflow !== "auto") {
    const [, reader] = readerNamed(context, overflow) ?? [];
    const isWorthIt = reader && tokensIn(context, input.attachments) > (reader.minTokens ?? DEFAULT_MIN_TOKENS);
    return [{ way: !fits || isWorthIt ? overflow : undefined }];
  }
  const all = await candidatesFor(context, input);
  if (!fits && all[0]?.takesAll) return [{ way: all[0].name }];
  const candidates = fits ? all.filter(({ evenIfItFits }) => evenIfItFits?.length) : all;
  if (candidates.length === 0 && fits) return [{}];
  const scopes = isDryRun && !context.run.scope ? SCOPES : [await askScope(context, input.prompt, candidates)];
  return scopes.map((scope) => ({
    scope,
    way: fits
      ? candidates.find(({ evenIfItFits }) => scope && evenIfItFits?.includes(scope))?.name
      : wayFor(context, input, candidates, scope),
  }));
}

/** `ctx.read`. Where `--overflow` names a way that gives no excerpt, only one that is asked for by name is used. */
export async function excerptOf(
  context: RunContext,
  input: LongInput,
  wanted?: Way,
): Promise<(Excerpt & { way: string }) | undefined> {
  const { overflow, isDryRun } = context.settings;
  if (!hasText(input) || (!wanted && overflow !== "auto" && !readerNamed(context, overflow))) return undefined;
  const way =
    wanted && wanted !== "auto" ? wanted : wayFor(context, input, await candidatesFor(context, input), "fact");
  const result = await readWith(context, way, {
    ...input,
    purpose: isDryRun ? "estimate" : "excerpt",
    mayDecline: false,
  });
  return result && { way, text: result.text, note: result.note, isWhole: result.isWhole === true };
}
