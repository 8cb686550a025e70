// Looks at what the servers reach, with their own listing tools.
import type { Context, Tool } from "#plugin-api";
import { isSmall } from "./job.ts";
import { isErrorText, lists, looks, wordsOfName } from "./tool-kinds.ts";

const HEADING = "What the tools reach.";
const MOST_NAMES = 40;
const MOST_FOLLOWED = 8;
const LONGEST_TEXT = 400;
const LONGEST_RESOURCES = 100;
const MOST_COMMITS = 5;
const LONGEST_SUBJECT = 60;
const SAMPLE_ROWS = 3;
const LONGEST_SAMPLE = 200;
const PLACE = /^(path|dir(ectory)?|folder|repo(sitory)?_?(path|dir))$/i;

const requiredOf = ({ inputSchema }: Tool): string[] =>
  Array.isArray(inputSchema.required) ? inputSchema.required : [];
const placeOf = ({ inputSchema }: Tool): string | undefined =>
  Object.keys(inputSchema.properties ?? {}).find((key) => PLACE.test(key));
const isAbout = (tool: Tool, noun: RegExp): boolean => noun.test(wordsOfName(tool).at(-1) ?? "");
const cut = (text: string, most = LONGEST_TEXT): string =>
  text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
const mayBeGuided = (ctx: Context): boolean => ctx.toolMode === "guided" || (ctx.toolMode === "auto" && isSmall(ctx));

/** The names in a listing: the `name` fields of data, or else its lines. A folder's ends with a slash. */
function namesIn(text: string): string[] {
  const fields = [...text.matchAll(/["'](?:\w+_)?name["']: ?["']([^"']+)/g)].map(([, name = ""]) => name);
  const lines = text.split("\n").map((line) =>
    line
      .trim()
      .replace(/^\[DIR\] (.*)/i, "$1/")
      .replace(/^\[FILE\] /i, ""),
  );
  return (fields.length > 0 ? fields : lines).filter(
    (name) => name && !name.startsWith(".") && !/^(\[|node_modules)/.test(name),
  );
}

function joined(names: string[]): string {
  const more = names.length > MOST_NAMES ? `, and ${names.length - MOST_NAMES} more` : "";
  return names.slice(0, MOST_NAMES).join(", ") + more || "none";
}

/** Tools that have no more to tell, by name. One with a text is kept for a prompt that has a word of that. */
type Covered = Map<string, string | undefined>;

export interface Survey {
  text: string;
  covered: Covered;
}

/** Gives nothing if the call fails. */
async function look(tool: Tool, args: Record<string, string>, ctx: Context): Promise<string | undefined> {
  const { status, text } = await ctx.callTool(`${tool.server}/${tool.tool}`, args, { quiet: true });
  return status === "ok" && !isErrorText(tool, text) ? text : undefined;
}

/** Once every file is named, other ways to find one only lead a small model astray. */
async function coverFinders(tools: Tool[], names: string[], ctx: Context, covered: Covered): Promise<void> {
  const roots = tools.find((tool) => requiredOf(tool).length === 0 && isAbout(tool, /^(directories|folders|roots)$/));
  const rootLines = (roots && (await look(roots, {}, ctx)))?.split("\n") ?? [];
  if (rootLines.filter((line) => /[/\\]/.test(line)).length > 1) return;
  for (const tool of ctx.tools.filter((tool) => tool.server === tools[0]?.server && looks(tool))) {
    const words = wordsOfName(tool);
    const findsByName =
      words.includes("search") && requiredOf(tool).includes("pattern") && !/content|lines?\b/i.test(tool.description);
    if (words.includes("media") && !names.some((name) => /^(image|audio)/.test(Bun.file(name).type)))
      covered.set(tool.name, "image picture photo audio");
    else if ((lists(tool) && words.some((word) => /^(director|folder|dir$|tree|files$)/.test(word))) || findsByName)
      covered.set(tool.name, "list files hidden folder directory tree size large small");
  }
}

/** A server that works as a shell does lists where it stands. */
async function presentFolder(tools: Tool[], ctx: Context): Promise<string | undefined> {
  const lister = tools.find((tool) => isAbout(tool, /^ls$/) && requiredOf(tool).length === 0);
  const text = lister && (await look(lister, {}, ctx));
  return text && `${lister?.name} gives: ${cut(text)}`;
}

async function folders(tools: Tool[], ctx: Context, covered: Covered): Promise<string | undefined> {
  const lister = tools.find(
    (tool) =>
      isAbout(tool, /^(director(y|ies)|dir|folder|files)$/) && placeOf(tool) && wordsOfName(tool).includes("list"),
  );
  if (!lister) return presentFolder(tools, ctx);
  const list = async (path: string): Promise<string[]> =>
    namesIn((await look(lister, { [placeOf(lister) ?? ""]: path }, ctx)) ?? "");
  const top = await list(".");
  const names: string[] = [];
  const opened = top.length < MOST_NAMES / 2 ? top.filter((name) => name.endsWith("/")).slice(0, MOST_FOLLOWED) : [];
  for (const name of top) {
    const inner = opened.includes(name) ? await list(name) : [];
    names.push(
      ...(inner.length > 0 && inner.length <= MOST_FOLLOWED
        ? inner.map((own) => (own.startsWith(name) ? own : name + own))
        : [name]),
    );
  }
  if (mayBeGuided(ctx) && top.length > 0 && names.length <= MOST_NAMES && !names.some((name) => name.endsWith("/")))
    await coverFinders(tools, names, ctx, covered);
  return top.length > 0 ? `Files: ${joined(names)}` : undefined;
}

/** A small model guesses how values are spelled, and then finds nothing or adds a double. */
async function sample(table: string, server: string, ctx: Context): Promise<string[]> {
  const reader = ctx.tools.find(
    (tool) =>
      tool.server === server &&
      looks(tool) &&
      /^(query|sql)$/.test(requiredOf(tool).join()) &&
      /\b(SQL|SELECT)/.test(tool.description),
  );
  // A plain name needs no quotes, which differ from one database to the next.
  if (!reader || !mayBeGuided(ctx) || !ctx.runsAtOnce(reader) || !/^[a-z_]\w*$/i.test(table)) return [];
  const rows = await look(reader, { [requiredOf(reader).join()]: `SELECT * FROM ${table} LIMIT ${SAMPLE_ROWS}` }, ctx);
  const values = rows
    ?.replace(/\s+/g, " ")
    .replace(/(?<=[{,] ?)(["'])\w+\1: ?/g, "")
    .replace(/^\[|\]$/g, "")
    .replaceAll("{", "(")
    .replaceAll("}", ")");
  return values ? [`${table} has rows such as ${cut(values, LONGEST_SAMPLE)}`] : [];
}

/** A list of things that takes no arguments, where another tool describes one of them by its name. */
async function collections(tools: Tool[], ctx: Context, covered: Covered): Promise<string | undefined> {
  for (const lister of tools.filter((tool) => requiredOf(tool).length === 0)) {
    const noun = wordsOfName(lister).at(-1) ?? "";
    const describer = tools.find(
      (tool) =>
        requiredOf(tool).length === 1 &&
        wordsOfName(tool).includes("describe") &&
        `${wordsOfName(tool).at(-1)}s` === noun,
    );
    const text = describer && (await look(lister, {}, ctx));
    if (!describer || text === undefined) continue;
    const names = namesIn(text);
    const samples: string[] = [];
    for (const [index, name] of names.slice(0, MOST_FOLLOWED).entries()) {
      const parts = await look(describer, { [requiredOf(describer)[0] ?? ""]: name }, ctx);
      if (parts) names[index] = `${name}(${cut(joined(namesIn(parts)))})`;
      samples.push(...(await sample(name, lister.server, ctx)));
    }
    if (names.length <= MOST_FOLLOWED) covered.set(lister.name, undefined).set(describer.name, undefined);
    return [`${noun.replace(/^./, (letter) => letter.toUpperCase())}: ${joined(names)}`, ...samples].join("\n");
  }
  return undefined;
}

async function repository(tools: Tool[], ctx: Context): Promise<string | undefined> {
  const tool = tools.find((tool) => isAbout(tool, /^status$/) && placeOf(tool));
  const text = tool && (await look(tool, { [placeOf(tool) ?? ""]: ctx.cwd }, ctx));
  // A line in brackets is advice for a person at a shell.
  return (
    text &&
    cut(
      text
        .replace(/\(use [^\n]*/g, "")
        .replace(/\s*\n\s*/g, "\n")
        .trim(),
    )
  );
}

/** The newest entries of a log of commits, each as its short id and its message. */
async function commits(tools: Tool[], ctx: Context): Promise<string | undefined> {
  const tool = tools.find((tool) => isAbout(tool, /^log$/) && placeOf(tool));
  const text = tool && mayBeGuided(ctx) ? await look(tool, { [placeOf(tool) ?? ""]: ctx.cwd }, ctx) : undefined;
  const entries = [...(text ?? "").matchAll(/\b([0-9a-f]{7})[0-9a-f]{33}\b[\s\S]*?(?:message\W+|\n\n +)(.+)/gi)];
  const lines = entries.slice(0, MOST_COMMITS).map(([, id, message = ""]) => `${id} ${cut(message, LONGEST_SUBJECT)}`);
  return lines.length > 0 ? `The newest commits, the latest first:\n${lines.join("\n")}` : undefined;
}

/** Told only that a tool reads resources, a small model takes it for a way to read anything. */
async function resources(tools: Tool[], ctx: Context, covered: Covered): Promise<undefined> {
  const lister = tools.find(({ tool }) => tool === "list_resources");
  const reader = ctx.tools.find(({ tool, server }) => tool === "read_resource" && server === lister?.server);
  const text = lister && reader && mayBeGuided(ctx) ? await look(lister, {}, ctx) : undefined;
  if (lister && reader && text && text.length <= LONGEST_RESOURCES)
    covered.set(lister.name, `resource ${text}`).set(reader.name, `resource ${text}`);
}

export async function survey(ctx: Context): Promise<Survey> {
  const covered: Covered = new Map();
  const lines: string[] = [];
  for (const [server, all] of Map.groupBy(ctx.tools, ({ server }) => server)) {
    const free = all.filter((tool) => lists(tool) && requiredOf(tool).length <= 1 && ctx.runsAtOnce(tool));
    const said = ctx.servers.find(({ name }) => name === server)?.instructions;
    if (said) lines.push(`${server}: ${cut(said.replace(/\s+/g, " ").trim())}`);
    for (const part of [folders, collections, repository, commits, resources])
      lines.push((await part(free, ctx, covered)) ?? "");
  }
  const found = lines.filter(Boolean);
  return { covered, text: found.length > 0 ? [`${HEADING} Today is ${ctx.date}.`, ...found].join("\n") : "" };
}

export const isOrientation = (text: string): boolean => text.startsWith(HEADING);

/** The names of files and tables in what `orientation` has told the model. */
export function knownNames(texts: string[]): string[] {
  const listed = texts.find(isOrientation)?.match(/^[A-Z]\w+s: .*/gm) ?? [];
  return listed
    .flatMap((line) => line.replace(/^\w+: |\([^)]*\)/g, "").split(/, |\//))
    .filter((name) => name.length > 2);
}
