// Which way an input is read, and the ways that reduce it by code. Each of those is loaded when it is needed.
import { asPatch } from "../base/fields.ts";
import { runHook } from "../core/hooks.ts";
import type { Input } from "../core/messages.ts";
import type { Plugin } from "../core/plugin.ts";
import type { Excerpt, LongInput, Reader, Way } from "../core/reader.ts";
import type { RunContext } from "../core/run-context.ts";
import { asAttachments, type Digest, type Reduction, textsOf, tokensIn } from "./digest.ts";
import { hasProse, isLog, isStructuredLog, tableForm } from "./forms.ts";
import { asksForGist, reckons, wantOf } from "./wants.ts";

/** A way that is named reduces even an input that fits, unless that is as short as the result would be. */
const SHORTEST_REDUCED_TOKENS = 1000;

const BUILT_IN: Record<string, (() => Promise<Reduction>) | undefined> = {
  search: async () => (await import("./search/index.ts")).search,
  fold: async () => (await import("./fold/index.ts")).fold,
  query: async () => (await import("./query/index.ts")).query,
};

const readersOf = ({ plugins }: RunContext): [Plugin, Reader][] =>
  plugins.flatMap((plugin) => (plugin.readers ?? []).map((reader): [Plugin, Reader] => [plugin, reader]));

function ofPlugin(plugin: Plugin, reader: Reader): Reduction {
  async function read(context: RunContext, input: Input, room: number): Promise<Digest> {
    const excerpt = await runHook(context, plugin, "readers", async (ctx) => {
      const fields = { text: "string", note: "string", isWhole: "boolean" } as const;
      const {
        text,
        note,
        isWhole = false,
      } = asPatch<Excerpt>(await reader.read({ ...input, maxTokens: room }, ctx), fields);
      if (text === undefined || !note) throw new Error(`${reader.name} must give a text, and a note of what was read`);
      if (context.meter.text(text) > room) throw new Error(`${reader.name} gave more than its ${room} tokens`);
      return { attachments: asAttachments(text), note, isWhole };
    });
    return excerpt as Digest;
  }
  return { glance: read, read };
}

export async function reductionOf(context: RunContext, way: Way): Promise<Reduction | undefined> {
  const own = readersOf(context).find(([, { name }]) => name === way);
  return own ? ofPlugin(...own) : Object.hasOwn(BUILT_IN, way) ? BUILT_IN[way]?.() : undefined;
}

async function suitedWay(context: RunContext, input: Input): Promise<Way> {
  for (const [plugin, reader] of readersOf(context))
    if (await runHook(context, plugin, "readers", (ctx) => reader.suits?.(input, ctx))) return reader.name;
  const { prompt } = input;
  const [texts, want] = [textsOf(input), wantOf(prompt)];
  const hasImages = input.attachments.some(({ images }) => images?.length);
  if (want === "copy") return context.settings.answerFormat || hasImages ? "combine" : "map";
  if (texts.every(tableForm)) {
    if (texts.every(isStructuredLog)) return reckons(prompt) && !asksForGist(prompt) ? "query" : "fold";
    if (reckons(prompt) || !texts.some(hasProse)) return "query";
  }
  if (tokensIn(context, texts.filter(isLog)) > tokensIn(context, texts) * 0.9) return "fold";
  return want === "fact" ? "search" : want === "every" ? "pick" : "combine";
}

/** Gives nothing for an input that is best sent whole. */
export async function chooseWay(context: RunContext, input: Input, fits: boolean): Promise<Way | undefined> {
  const { overflow } = context.settings;
  const texts = textsOf(input);
  if (!fits) return overflow === "auto" ? suitedWay(context, input) : overflow;
  if (texts.length === 0 || !input.prompt) return undefined;
  // What must be judged, such as how many reviews are unkind, is nothing for SQL.
  if (overflow === "auto")
    return reckons(input.prompt) && texts.every((text) => tableForm(text) && !hasProse(text)) ? "query" : undefined;
  const isReduction = Object.hasOwn(BUILT_IN, overflow) || readersOf(context).some(([, { name }]) => name === overflow);
  return isReduction && (overflow === "query" || tokensIn(context, texts) > SHORTEST_REDUCED_TOKENS)
    ? overflow
    : undefined;
}

/** `ctx.read`. With `--overflow` set to a way from before the readers, only one that is asked for by name is used. */
export async function excerptOf(
  context: RunContext,
  { maxTokens, ...input }: LongInput,
  wanted?: Way,
): Promise<(Excerpt & { way: string }) | undefined> {
  if (textsOf(input).length === 0) return undefined;
  if (!wanted && context.settings.overflow !== "auto" && !(await reductionOf(context, context.settings.overflow)))
    return undefined;
  const way = wanted && wanted !== "auto" ? wanted : await suitedWay(context, input);
  const digest = await (await reductionOf(context, way))?.glance(context, input, maxTokens);
  return (
    digest && {
      way,
      text: digest.attachments.map(({ text }) => text).join("\n"),
      note: digest.note,
      isWhole: digest.isWhole,
    }
  );
}
