// What a server shows of itself. A model makes up every name that it has not seen.
import { type Context, type Input, PROMPT_TOOL, type Profile, type Tool } from "#plugin-api";
import { localPathsOf, requiredOf, statsOf } from "../lib/local-files.ts";
import { fileNamesIn, namedIn, nameFieldsIn } from "../lib/named.ts";
import { compact, freeRead, tryCall, withinBudget } from "../lib/reads.ts";

const MOST_READS = 2;
const MOST_LOOKED_UP = 3;

export interface Read {
  tool: Tool;
  args: Record<string, unknown>;
}

/** A read that reaches outside may be slow, or start a browser. */
const isPlainRead = (tool: Tool, ctx: Context): boolean =>
  tool.annotations.readOnlyHint === true && !tool.annotations.openWorldHint && ctx.runsAtOnce(tool);

/** A schema without a list of properties does not say what its tool takes. */
const takesNothing = ({ inputSchema: { properties } }: Tool): boolean =>
  !!properties && Object.keys(properties).length === 0;

/** The reads that succeed, each with its whole result and the text that the model is shown. */
export async function makeReads(reads: Read[], ctx: Context): Promise<{ result: string; text: string }[]> {
  const made: { result: string; text: string }[] = [];
  for (const { tool, args } of reads) {
    const result = (await tryCall(tool, args, ctx))?.trim();
    const call = `${tool.name} ${Object.values(args).join(" ")}`.trim();
    const heading = tool.tool === PROMPT_TOOL ? `${tool.server} says` : `${call} gives`;
    if (result) made.push({ result, text: `${heading}:\n${withinBudget(compact(result), call, ctx)}` });
  }
  return made;
}

/** Where no profile says what to read: the server's only prompt, or else its reads that take no arguments. */
export function defaultReads(tools: Tool[], ctx: Context): Read[] {
  const free = tools.filter((tool) => isPlainRead(tool, ctx) && requiredOf(tool).length === 0);
  const prompt = free.find(({ tool }) => tool === PROMPT_TOOL);
  const others = free.filter((tool) => takesNothing(tool) && !tool.onDemand && tool.tool !== "list_resources");
  return (prompt ? [prompt] : others.slice(0, MOST_READS)).map((tool) => ({ tool, args: {} }));
}

export const firstReads = (server: string, wanted: NonNullable<Profile["readFirst"]>, ctx: Context): Read[] =>
  wanted.flatMap((read) => {
    const [name, args = {}] =
      "prompt" in read
        ? [PROMPT_TOOL, { name: read.prompt }]
        : "resource" in read
          ? ["read_resource", { uri: read.resource }]
          : [read.tool, read.arguments];
    const tool = freeRead(server, name, ctx);
    return tool ? { tool, args } : [];
  });

/** The names in a listing: its `name` fields, or else its quoted values, or else its lines. */
function namesListed(result: string): string[] {
  const quoted = [...result.matchAll(/["']([^"'\n]*)["'](:)?/g)].flatMap(([, value = "", isKey]) =>
    isKey ? [] : value,
  );
  const candidates = [nameFieldsIn(result), quoted, result.split("\n").map((line) => line.trim())];
  return candidates.find((names) => names.length > 0) ?? [];
}

/** A name is only ever a whole value, so that it cannot become a part of a query. */
const withName = (args: object, name: string): Read["args"] =>
  JSON.parse(JSON.stringify(args), (_key, value) => (value === "{name}" ? name : value));

/** `results` are those of the server's first reads. */
export const lookUps = (
  server: string,
  wanted: NonNullable<Profile["lookUp"]>,
  results: string[],
  { prompt }: Input,
  ctx: Context,
): Read[] =>
  wanted.flatMap(({ tool: name, arguments: args, pattern }) => {
    const tool = freeRead(server, name, ctx);
    const names = pattern
      ? [...new Set(prompt.match(new RegExp(pattern, "g")))]
      : namedIn(prompt, results.flatMap(namesListed));
    return tool ? names.slice(0, MOST_LOOKED_UP).map((name) => ({ tool, args: withName(args, name) })) : [];
  });

/** Where no profile says what to look up: the server's first read of a file alone, for each file that the prompt names. */
export async function defaultLookUps(tools: Tool[], { prompt }: Input, ctx: Context): Promise<Read[]> {
  const tool = tools.find((tool) => isPlainRead(tool, ctx) && tool.roles.places.includes(requiredOf(tool).join()));
  const reads: Read[] = [];
  if (!tool) return reads;
  for (const name of fileNamesIn(prompt).slice(0, MOST_READS)) {
    const isThere = await ctx.recorded("exists", () => String(localPathsOf(tool.server, name, ctx).some(statsOf)));
    if (isThere === "true") reads.push({ tool, args: { [requiredOf(tool).join()]: name } });
  }
  return reads;
}
