// Looks at what the servers reach, with their own listing tools.
import { type Context, shorten, type Tool, wordsOf } from "#plugin-api";
import { requiredOf } from "../local-files.ts";
import { isAbout, listFolder, namesIn, placeOf, tryCall } from "./listing.ts";
import { stateOfServer, withinBudget } from "./state.ts";

const HEADING = "What the tools reach.";
const MOST_NAMES = 40;
const MOST_FOLLOWED = 8;
const LONGEST_TEXT = 400;
const LONGEST_RESOURCES = 100;
const MOST_COMMITS = 5;
const LONGEST_LOG = 20_000;
const LONGEST_SUBJECT = 60;
const MOST_ROWS = 100;
const LONGEST_ROW = 100;

const isGuided = (ctx: Context): boolean => ctx.toolMode === "guided";

function joined(names: string[]): string {
  const more = names.length > MOST_NAMES ? `, and ${names.length - MOST_NAMES} more` : "";
  return names.slice(0, MOST_NAMES).join(", ") + more || "none";
}

/** What has been seen of one server's files. A folder's path ends with a slash. */
export interface Tree {
  lister: Tool;
  paths: Set<string>;
  /** The folders whose content is not known. */
  unlisted: Set<string>;
}

export interface Survey {
  text: string;
  trees: Tree[];
  /** The first rows of each table. */
  rows: Map<string, string[]>;
  /** The names of the tools that have no more to tell. */
  covered: Set<string>;
  /** The tools that tell the state of a repository. */
  statuses: Tool[];
  branches?: string[];
  /** The tools of each server whose files are not listed. */
  others: Tool[][];
}

/** Once every file is named, other ways to find one only lead a small model astray. */
function coverFinders(server: string, ctx: Context, { covered }: Survey): void {
  for (const tool of ctx.tools.filter((tool) => tool.server === server && tool.effect === "read")) {
    const findsByName = requiredOf(tool).includes("pattern") && !/content|lines?\b/i.test(tool.description);
    if (findsByName || wordsOf(tool.tool).some((word) => /^(list|tree|media|multiple)$/.test(word)))
      covered.add(tool.name);
  }
}

/** A server that works as a shell does lists where it stands. */
async function presentFolder(tools: Tool[], ctx: Context): Promise<string | undefined> {
  const lister = tools.find((tool) => isAbout(tool, /^ls$/) && requiredOf(tool).length === 0);
  const text = lister && (await tryCall(lister, {}, ctx));
  return text && `${lister?.name} gives: ${shorten(text, LONGEST_TEXT)}`;
}

async function folders(tools: Tool[], ctx: Context, found: Survey): Promise<string | undefined> {
  const lister = tools.find(
    (tool) =>
      isAbout(tool, /^(director(y|ies)|dir|folder|files)$/) && placeOf(tool) && wordsOf(tool.tool).includes("list"),
  );
  if (!lister) return presentFolder(tools, ctx);
  const top = await listFolder(lister, "", ctx);
  const tree: Tree = { lister, paths: new Set(top), unlisted: new Set(top.filter((name) => name.endsWith("/"))) };
  const opened = top.length < MOST_NAMES / 2 ? [...tree.unlisted].slice(0, MOST_FOLLOWED) : [];
  const names: string[] = [];
  for (const name of top) {
    const inner = opened.includes(name) ? await open(tree, name, ctx) : [];
    names.push(...(inner.length > 0 && inner.length <= MOST_FOLLOWED ? inner : [name]));
  }
  if (isGuided(ctx) && top.length > 0 && names.length <= MOST_NAMES && !names.some((name) => name.endsWith("/")))
    coverFinders(lister.server, ctx, found);
  found.trees.push(tree);
  return top.length > 0 ? `Files: ${joined(names)}` : undefined;
}

/** Lists one of a tree's folders, and adds what is in it. */
export async function open({ lister, paths, unlisted }: Tree, folder: string, ctx: Context): Promise<string[]> {
  const inner = await listFolder(lister, folder, ctx);
  unlisted.delete(folder);
  for (const path of inner) paths.add(path);
  for (const path of inner.filter((path) => path.endsWith("/"))) unlisted.add(path);
  return inner;
}

/** A small model guesses how values are spelled, and then finds nothing or adds a double. */
async function firstRows(table: string, server: string, ctx: Context): Promise<string[]> {
  const reader = ctx.tools.find(
    (tool) =>
      tool.server === server &&
      tool.effect === "read" &&
      /^(query|sql)$/.test(requiredOf(tool).join()) &&
      /\b(SQL|SELECT)/.test(tool.description),
  );
  // A plain name needs no quotes, which differ from one database to the next.
  if (!reader || !isGuided(ctx) || !ctx.runsAtOnce(reader) || !/^[a-z_]\w*$/i.test(table)) return [];
  const rows = await tryCall(reader, { [requiredOf(reader).join()]: `SELECT * FROM ${table} LIMIT ${MOST_ROWS}` }, ctx);
  const text = (rows ?? "").replace(/\s+/g, " ").replace(/(?<=[{,] ?)(["'])\w+\1: ?/g, "");
  return [...text.matchAll(/\{ ?(.*?) ?\}(?=, ?\{| ?\])/g)].map(
    ([, values = ""]) => `(${shorten(values, LONGEST_ROW)})`,
  );
}

/** A list of things that takes no arguments, where another tool describes one of them by its name. */
async function collections(tools: Tool[], ctx: Context, found: Survey): Promise<string | undefined> {
  for (const lister of tools.filter((tool) => requiredOf(tool).length === 0)) {
    const noun = wordsOf(lister.tool).at(-1) ?? "";
    const describer = tools.find(
      (tool) =>
        requiredOf(tool).length === 1 &&
        wordsOf(tool.tool).includes("describe") &&
        `${wordsOf(tool.tool).at(-1)}s` === noun,
    );
    const text = describer && (await tryCall(lister, {}, ctx));
    if (!describer || text === undefined) continue;
    const names = namesIn(text);
    for (const [index, name] of names.slice(0, MOST_FOLLOWED).entries()) {
      const parts = await tryCall(describer, { [requiredOf(describer)[0] ?? ""]: name }, ctx);
      if (parts) names[index] = `${name}(${shorten(joined(namesIn(parts)), LONGEST_TEXT)})`;
      found.rows.set(name, await firstRows(name, lister.server, ctx));
    }
    // Offered a tool for notes beside those for SQL, a small model notes what it should have changed.
    const own = ctx.tools.filter(({ server }) => server === lister.server);
    if (own.some(({ roles }) => roles.statement))
      for (const { name } of own.filter(
        (tool) => !tool.roles.statement && tool.likelyEffect === "change" && requiredOf(tool).length === 1,
      ))
        found.covered.add(name);
    if (names.length <= MOST_FOLLOWED) found.covered.add(lister.name).add(describer.name);
    return `${noun.replace(/^./, (letter) => letter.toUpperCase())}: ${joined(names)}`;
  }
  return undefined;
}

async function repository(tools: Tool[], ctx: Context, { statuses }: Survey): Promise<string | undefined> {
  const tool = tools.find((tool) => isAbout(tool, /^status$/) && placeOf(tool));
  const text = tool && (await stateOf(tool, ctx));
  if (tool && text) statuses.push(tool);
  return text;
}

export async function stateOf(status: Tool, ctx: Context): Promise<string | undefined> {
  const text = await tryCall(status, { [placeOf(status) ?? ""]: ctx.cwd }, ctx);
  // A line in brackets is advice for a person at a shell.
  return (
    text &&
    shorten(
      text
        .replace(/\(use [^\n]*/g, "")
        .replace(/\s*\n\s*/g, "\n")
        .trim(),
      LONGEST_TEXT,
    )
  );
}

/** A small model switches to a branch that it has yet to make. */
async function branches(tools: Tool[], ctx: Context, found: Survey): Promise<string | undefined> {
  const { statuses } = found;
  const tool = ctx.tools.find(
    (tool) => tool.server === statuses.at(-1)?.server && tool.effect === "read" && isAbout(tool, /^branch(es)?$/),
  );
  if (!tool || !isGuided(ctx) || !ctx.runsAtOnce(tool) || !tools.includes(statuses.at(-1) as Tool)) return undefined;
  const local = Object.fromEntries(requiredOf(tool).map((key) => [key, "local"]));
  const text = await tryCall(tool, { ...local, [placeOf(tool) ?? ""]: ctx.cwd }, ctx);
  found.branches = text ? namesIn(text.replaceAll("*", "")) : undefined;
  return found.branches && `Branches: ${joined(found.branches)}`;
}

/** The newest entries of a log of commits, each as its short id and its message. */
async function commits(tools: Tool[], ctx: Context): Promise<string | undefined> {
  const tool = tools.find((tool) => isAbout(tool, /^log$/) && placeOf(tool));
  const text = tool && isGuided(ctx) ? await tryCall(tool, { [placeOf(tool) ?? ""]: ctx.cwd }, ctx) : undefined;
  const entries = [
    ...(text ?? "").slice(0, LONGEST_LOG).matchAll(/\b([0-9a-f]{7})[0-9a-f]{33}\b[\s\S]*?(?:message\W+|\n\n +)(.+)/gi),
  ];
  const lines = entries
    .slice(0, MOST_COMMITS)
    .map(([, id, message = ""]) => `${id} ${shorten(message, LONGEST_SUBJECT)}`);
  const shower = ctx.tools.find((other) => other.server === tool?.server && isAbout(other, /^show$/));
  const more = shower ? ` (only ${shower.name} tells what is in one)` : "";
  return lines.length > 0 ? `The newest commits, the latest first${more}:\n${lines.join("\n")}` : undefined;
}

/** Told only that a tool reads resources, a small model takes it for a way to read anything. */
async function resources(tools: Tool[], ctx: Context, found: Survey): Promise<undefined> {
  const lister = tools.find(({ tool }) => tool === "list_resources");
  const reader = ctx.tools.find(({ tool, server }) => tool === "read_resource" && server === lister?.server);
  const text = lister && reader && isGuided(ctx) ? await tryCall(lister, {}, ctx) : undefined;
  if (lister && reader && text && text.length <= LONGEST_RESOURCES) found.covered.add(lister.name).add(reader.name);
}

/** It calls only what is declared read-only, or has a form that is known exactly. */
export async function survey(ctx: Context): Promise<Survey> {
  const found: Survey = { text: "", trees: [], rows: new Map(), covered: new Set(), statuses: [], others: [] };
  const lines: string[] = [];
  for (const [server, all] of Map.groupBy(ctx.tools, ({ server }) => server)) {
    const isListing = ({ effect, tool }: Tool): boolean =>
      effect === "read" && wordsOf(tool).some((word) => /^(list|ls|tree|describe|status|log)$/.test(word));
    const free = all.filter((tool) => isListing(tool) && requiredOf(tool).length <= 1 && ctx.runsAtOnce(tool));
    const said = ctx.servers.find(({ name }) => name === server)?.instructions;
    if (all.every(({ onDemand }) => onDemand)) continue;
    if (said) lines.push(`${server}: ${withinBudget(said.trim(), `the instructions of ${server}`, ctx)}`);
    const own: string[] = [];
    for (const part of [folders, collections, repository, branches, commits, resources])
      own.push((await part(free, ctx, found)) ?? "");
    lines.push(...(own.some(Boolean) ? own : await stateOfServer(all, ctx)));
    if (!found.trees.some(({ lister }) => lister.server === server)) found.others.push(all);
  }
  const told = lines.filter(Boolean);
  return { ...found, text: told.length > 0 ? [`${HEADING} Today is ${ctx.date}.`, ...told].join("\n") : "" };
}
