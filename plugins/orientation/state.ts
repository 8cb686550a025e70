// What any server shows of itself. A model makes up every name that it has not seen.
import { type Context, type Input, PROMPT_TOOL, type Tool } from "#plugin-api";
import { localPathsOf, requiredOf, statsOf } from "../local-files.ts";
import { fileNamesIn, tryCall } from "./listing.ts";

const MOST_READS = 2;
/** For one server, and as a share of what is left of the context. */
const BUDGET = { tokens: 1500, share: 0.25 };

/** A read that reaches outside may be slow, or start a browser. */
const isPlainRead = (tool: Tool, ctx: Context): boolean =>
  tool.annotations.readOnlyHint === true && !tool.annotations.openWorldHint && ctx.runsAtOnce(tool);

/** A schema without a list of properties does not say what its tool takes. */
const takesNothing = ({ inputSchema: { properties } }: Tool): boolean =>
  !!properties && Object.keys(properties).length === 0;

function compact(text: string): string {
  try {
    // A long number would be rounded.
    return /\d{16}/.test(text) ? text : JSON.stringify(JSON.parse(text));
  } catch {
    return text.trim();
  }
}

/** A cut is told, to the model and to the user. */
export function withinBudget(text: string, what: string, ctx: Context): string {
  const share = Math.min(BUDGET.tokens, ctx.tokensLeft * BUDGET.share) / ctx.countTokens(text);
  if (share >= 1) return text;
  const kept = text.slice(0, text.length * share).toWellFormed();
  ctx.notice(`The model is first shown only ${kept.length} of the ${text.length} characters of ${what}.`, "read_first");
  return `${kept}\n[There is more, which is not shown here.]`;
}

async function shown(tool: Tool, args: Record<string, string>, ctx: Context): Promise<string[]> {
  const text = (await tryCall(tool, args, ctx))?.trim();
  const call = `${tool.name} ${Object.values(args).join(" ")}`.trim();
  return text
    ? [
        `${tool.tool === PROMPT_TOOL ? `${tool.server} says` : `${call} gives`}:\n${withinBudget(compact(text), call, ctx)}`,
      ]
    : [];
}

/** The server's own prompt, or else what its reads that take no arguments give. */
export async function stateOfServer(tools: Tool[], ctx: Context): Promise<string[]> {
  const free = tools.filter((tool) => isPlainRead(tool, ctx) && takesNothing(tool) && tool.tool !== "list_resources");
  const prompt = free.find(({ tool }) => tool === PROMPT_TOOL);
  const texts: string[] = [];
  for (const tool of prompt ? [prompt] : free.filter(({ onDemand }) => !onDemand).slice(0, MOST_READS))
    texts.push(...(await shown(tool, {}, ctx)));
  return texts;
}

/** What the server's first read of a file alone says of each file that the prompt names. */
export async function stateOfNamedFiles(tools: Tool[], { prompt }: Input, ctx: Context): Promise<string[]> {
  const reader = tools.find((tool) => isPlainRead(tool, ctx) && tool.roles.places.includes(requiredOf(tool).join()));
  if (!reader) return [];
  const texts: string[] = [];
  for (const name of fileNamesIn(prompt).slice(0, MOST_READS)) {
    const isThere = await ctx.recorded("exists", () => String(localPathsOf(reader.server, name, ctx).some(statsOf)));
    if (isThere === "true") texts.push(...(await shown(reader, { [requiredOf(reader).join()]: name }, ctx)));
  }
  return texts;
}
