// Which way an input is read, and the ways that reduce it by code. Each of those is loaded when it is needed.
import { asPatch } from "../base/fields.ts";
import { runHook } from "../core/hooks.ts";
import type { Attachment, Input } from "../core/messages.ts";
import type { Plugin } from "../core/plugin.ts";
import type { Excerpt, LongInput, Reader, Way } from "../core/reader.ts";
import type { RunContext } from "../core/run-context.ts";
import { type Scope, taskOf } from "../core/task.ts";
import { asAttachments, type Digest, type Reduction, textsOf, tokensIn } from "./digest.ts";
import { hasProse, isLog, tableForm } from "./forms.ts";

/** A way that is named reduces even an input that fits, unless that is as short as the result would be. */
const SHORTEST_REDUCED_TOKENS = 1000;
const SHORTEST_LOOKED_UP_TOKENS = 150;

/** A dry run's own figures are those of the first. */
const SCOPES: Scope[] = ["overview", "fact", "every", "figure", "rewrite"];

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
  return { excerpt: read, read };
}

export async function reductionOf(context: RunContext, way: Way): Promise<Reduction | undefined> {
  const own = readersOf(context).find(([, { name }]) => name === way);
  return own ? ofPlugin(...own) : Object.hasOwn(BUILT_IN, way) ? BUILT_IN[way]?.() : undefined;
}

async function pluginWay(context: RunContext, input: Input): Promise<Way | undefined> {
  for (const [plugin, reader] of readersOf(context))
    if (await runHook(context, plugin, "readers", (ctx) => reader.suits?.(input, ctx))) return reader.name;
  return undefined;
}

const areTables = (texts: Attachment[]): boolean => texts.every((text) => tableForm(text));

const areLogs = (context: RunContext, texts: Attachment[]): boolean =>
  tokensIn(context, texts.filter(isLog)) > tokensIn(context, texts) * 0.9;

/** The way for an input of this form that does not fit. With no scope, it is one that accounts for all of the input. */
function wayFor(context: RunContext, input: Input, scope?: Scope): Way {
  const texts = textsOf(input);
  const mayMap = !context.settings.answerFormat && !input.attachments.some(({ images }) => images?.length);
  if (scope === "rewrite") return mayMap ? "map" : "pick";
  if (areTables(texts) && (scope === "figure" || !texts.some(hasProse))) return "query";
  if (areLogs(context, texts)) return "fold";
  if (scope) return scope === "fact" ? "search" : scope === "overview" ? "combine" : "pick";
  return mayMap && context.toolbox.offered.length === 0 ? "map" : "pick";
}

export interface Route {
  /** None for an input that is best sent whole. */
  way?: Way;
  scope?: Scope;
}

/** Gives one route, or in a dry run each that the model's answer may lead to. */
export async function chooseRoutes(context: RunContext, input: Input, fits: boolean): Promise<Route[]> {
  const { overflow, isDryRun } = context.settings;
  const texts = textsOf(input);
  if (fits && (texts.length === 0 || !input.prompt)) return [{}];
  if (overflow !== "auto") {
    const isReduction =
      Object.hasOwn(BUILT_IN, overflow) || readersOf(context).some(([, { name }]) => name === overflow);
    const isWorthIt = isReduction && (overflow === "query" || tokensIn(context, texts) > SHORTEST_REDUCED_TOKENS);
    return [{ way: !fits || isWorthIt ? overflow : undefined }];
  }
  const isRows = areTables(texts) || areLogs(context, texts);
  if (fits && !isRows) return [{}];
  const own = !fits && (await pluginWay(context, input));
  if (own) return [{ way: own }];
  const scopes = isDryRun ? SCOPES : [(await taskOf(context, isRows ? "rows" : "text", input.prompt)).scope];
  // A model misreads a long table even for one fact, and takes longer to read it than to query it.
  const isLookedUp = areTables(texts) && !texts.some(hasProse) && tokensIn(context, texts) > SHORTEST_LOOKED_UP_TOKENS;
  const isReduced = (scope?: Scope): boolean => !fits || scope === "figure" || (scope === "fact" && isLookedUp);
  return scopes.map((scope) => ({ scope, way: isReduced(scope) ? wayFor(context, input, scope) : undefined }));
}

/** `ctx.read`. Where `--overflow` names a way that gives no excerpt, only one that is asked for by name is used. */
export async function excerptOf(
  context: RunContext,
  { maxTokens, ...input }: LongInput,
  wanted?: Way,
): Promise<(Excerpt & { way: string }) | undefined> {
  if (textsOf(input).length === 0) return undefined;
  if (!wanted && context.settings.overflow !== "auto" && !(await reductionOf(context, context.settings.overflow)))
    return undefined;
  const way =
    wanted && wanted !== "auto" ? wanted : ((await pluginWay(context, input)) ?? wayFor(context, input, "fact"));
  const digest = await (await reductionOf(context, way))?.excerpt(context, input, maxTokens);
  return (
    digest && {
      way,
      text: digest.attachments.map(({ text }) => text).join("\n"),
      note: digest.note,
      isWhole: digest.isWhole,
    }
  );
}
