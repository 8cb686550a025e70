import type { Context, Plugin, Tool } from "#plugin-api";
import { isErrorText, lists, wordsOfName } from "./jobs/tool-kinds.ts";

const HEADING = "What the tools reach.";
const MOST_NAMES = 40;
const MOST_FOLLOWED = 8;
const LONGEST_TEXT = 400;
const LONGEST_RESOURCES = 100;
const PLACE = /^(path|dir(ectory)?|folder|repo(sitory)?_?(path|dir))$/i;

const requiredOf = ({ inputSchema }: Tool): string[] =>
  Array.isArray(inputSchema.required) ? inputSchema.required : [];
const placeOf = ({ inputSchema }: Tool): string | undefined =>
  Object.keys(inputSchema.properties ?? {}).find((key) => PLACE.test(key));
const isAbout = (tool: Tool, noun: RegExp): boolean => noun.test(wordsOfName(tool).at(-1) ?? "");
const cut = (text: string): string =>
  text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).toWellFormed()}…` : text;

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

interface Survey {
  text: string;
  covered: Covered;
}

/** Gives nothing if the call fails. */
async function look(tool: Tool, args: Record<string, string>, ctx: Context): Promise<string | undefined> {
  const { status, text } = await ctx.callTool(`${tool.server}/${tool.tool}`, args, { quiet: true });
  return status === "ok" && !isErrorText(tool, text) ? text : undefined;
}

async function folders(tools: Tool[], ctx: Context): Promise<string | undefined> {
  const lister = tools.find(
    (tool) =>
      isAbout(tool, /^(director(y|ies)|dir|folder|files)$/) && placeOf(tool) && wordsOfName(tool).includes("list"),
  );
  if (!lister) return undefined;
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
  return top.length > 0 ? `Files: ${joined(names)}` : undefined;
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
    for (const [index, name] of names.slice(0, MOST_FOLLOWED).entries()) {
      const parts = await look(describer, { [requiredOf(describer)[0] ?? ""]: name }, ctx);
      if (parts) names[index] = `${name}(${cut(joined(namesIn(parts)))})`;
    }
    if (names.length <= MOST_FOLLOWED) covered.set(lister.name, undefined).set(describer.name, undefined);
    return `${noun.replace(/^./, (letter) => letter.toUpperCase())}: ${joined(names)}`;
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

/** Told only that a tool reads resources, a small model takes it for a way to read anything. */
async function resources(tools: Tool[], ctx: Context, covered: Covered): Promise<undefined> {
  const lister = tools.find(({ tool }) => tool === "list_resources");
  const reader = ctx.tools.find(({ tool, server }) => tool === "read_resource" && server === lister?.server);
  const text = lister && reader && ctx.toolMode === "guided" ? await look(lister, {}, ctx) : undefined;
  if (lister && reader && text && text.length <= LONGEST_RESOURCES)
    covered.set(lister.name, text).set(reader.name, text);
}

async function survey(ctx: Context): Promise<Survey> {
  const covered: Covered = new Map();
  const lines: string[] = [];
  for (const [server, all] of Map.groupBy(ctx.tools, ({ server }) => server)) {
    const free = all.filter((tool) => lists(tool) && requiredOf(tool).length <= 1 && ctx.runsAtOnce(tool));
    const said = ctx.servers.find(({ name }) => name === server)?.instructions;
    if (said) lines.push(`${server}: ${cut(said.replace(/\s+/g, " ").trim())}`);
    for (const part of [folders, collections, repository, resources])
      lines.push((await part(free, ctx, covered)) ?? "");
  }
  const found = lines.filter(Boolean);
  return { covered, text: found.length > 0 ? [`${HEADING} Today is ${ctx.date}.`, ...found].join("\n") : "" };
}

/** Left to guess, a small model makes a path absolute, or names the folder where a file is meant. */
function withPathHints(tool: Tool): Tool {
  const properties = Object.entries(tool.inputSchema.properties ?? {}).map(([key, schema]) => {
    const hint =
      key === "destination"
        ? "The whole new path with its name, such as folder/name.txt"
        : 'With no slash in front, such as "name" or "folder/name.txt"';
    return [key, /^(path|source|destination)$/.test(key) ? { description: hint, ...schema } : schema];
  });
  return { ...tool, inputSchema: { ...tool.inputSchema, properties: Object.fromEntries(properties) } };
}

/** The names of files and tables in what `orientation` has told the model. */
export function knownNames(texts: string[]): string[] {
  const listed = texts.find((text) => text.startsWith(HEADING))?.match(/^[A-Z]\w+s: .*/gm) ?? [];
  return listed
    .flatMap((line) => line.replace(/^\w+: |\([^)]*\)/g, "").split(/, |\//))
    .filter((name) => name.length > 2);
}

/** Tells the model which files, tables and repository there are, as the servers' own listing tools give them. On by default. */
export function orientation(): Plugin<{ survey?: Survey; prompt?: string }> {
  /** A batch looks once, so that its records share the start of their prompts. */
  let ofBatch: Promise<Survey> | undefined;
  return {
    name: "orientation",
    state: () => ({}),

    async onInput({ prompt }, ctx) {
      ctx.state.prompt = prompt;
      if (ctx.line !== undefined) ofBatch ??= survey(ctx);
      ctx.state.survey ??= await (ctx.line === undefined ? survey(ctx) : ofBatch);
    },

    // As the user's words, since a template puts the system prompt ahead of the tools, whose cache would break.
    beforeModel({ messages, tools }, { state, toolMode }) {
      const { text, covered } = state.survey ?? {};
      if (!text || !covered || tools.length === 0) return;
      const first = messages.findIndex(({ role }) => role !== "system");
      const isWanted = (about?: string): boolean =>
        !!about &&
        `resource ${about}`
          .match(/\p{L}{4,}/gu)
          ?.some((word) => state.prompt?.toLowerCase().includes(word.toLowerCase())) === true;
      const left = tools
        .filter(({ name }) => !covered.has(name) || isWanted(covered.get(name)))
        .map((tool) => (/^Files: /m.test(text) ? withPathHints(tool) : tool));
      return {
        messages: messages.toSpliced(first, 0, { role: "user", text }),
        tools: toolMode === "guided" ? left : tools,
      };
    },
  };
}
