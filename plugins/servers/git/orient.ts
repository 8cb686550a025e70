// Tells the state of a repository, its branches and its newest commits.
import { type CallRecord, type Context, type Orientation, shorten, type Tool, wordsOf } from "#plugin-api";
import { requiredOf } from "../../lib/local-files.ts";
import { fileNamesIn, isNamedIn } from "../../lib/named.ts";
import { tryCall } from "../../lib/reads.ts";
import { isAbout, isGuided, joined, LONGEST_TEXT, listersOf, namesIn, placeOf } from "../listing.ts";

const MOST_COMMITS = 5;
const LONGEST_LOG = 20_000;
const LONGEST_SUBJECT = 60;
const LONGEST_DIFF = 2000;

const readAbout = (noun: RegExp, server: string, ctx: Context): Tool | undefined =>
  ctx.tools.find(
    (tool) => tool.server === server && tool.effect === "read" && isAbout(tool, noun) && ctx.runsAtOnce(tool),
  );

async function stateOf(status: Tool, ctx: Context): Promise<string | undefined> {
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
async function branchesOf(server: string, ctx: Context): Promise<string[] | undefined> {
  const tool = isGuided(ctx) && readAbout(/^branch(es)?$/, server, ctx);
  if (!tool) return undefined;
  const local = Object.fromEntries(requiredOf(tool).map((key) => [key, "local"]));
  const text = await tryCall(tool, { ...local, [placeOf(tool) ?? ""]: ctx.cwd }, ctx);
  return text ? namesIn(text.replaceAll("*", "")) : undefined;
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

/** A question on a file that the repository's state names is most likely about what has changed in it. */
async function uncommitted(server: string, state: string, prompt: string, ctx: Context): Promise<string[]> {
  const tool = readAbout(/^unstaged$/, server, ctx);
  const names = fileNamesIn(prompt);
  if (!tool || ctx.need !== "look" || !names.some((name) => isNamedIn(state, name))) return [];
  const diff = await tryCall(tool, { [placeOf(tool) ?? ""]: ctx.cwd }, ctx);
  return diff && diff.length <= LONGEST_DIFF && names.some((name) => diff.includes(name)) ? [diff] : [];
}

/** A model expects what `git checkout -b` does. A grammar of the branches would send it to one of those instead. */
function adviceOnBranch(call: CallRecord, branches: string[] | undefined, { tools }: Context): string | undefined {
  const [, name] = Object.entries(call.arguments).find(([key]) => /^branch(_?name)?$/i.test(key)) ?? [];
  const maker = tools.find(
    ({ server, tool }) => server === call.server && /\bcreate branch$/.test(wordsOf(tool).join(" ")),
  );
  if (typeof name !== "string" || !maker || maker.tool === call.tool || branches?.includes(name) !== false)
    return undefined;
  return `There is no branch ${name} yet. If it is to be a new one, make it with ${maker.name} first.`;
}

export async function orient(server: string, ctx: Context): Promise<Orientation> {
  const tools = listersOf(server, ctx);
  const status = tools.find((tool) => isAbout(tool, /^status$/) && placeOf(tool));
  const state = status && (await stateOf(status, ctx));
  const branches = state ? await branchesOf(server, ctx) : undefined;
  const text = [state, branches && `Branches: ${joined(branches)}`, await commits(tools, ctx)]
    .filter(Boolean)
    .join("\n");
  if (!status || !state) return { text };
  return {
    text,
    lookUp: async ({ prompt }, ctx) => ({ texts: await uncommitted(server, text, prompt, ctx), hasContent: true }),
    // A small model takes a job for done when it has staged a file or made a branch. So it is shown where that has left it.
    afterCall: (call, ctx) =>
      call.status === "error"
        ? adviceOnBranch(call, branches, ctx)
        : call.change && isGuided(ctx)
          ? stateOf(status, ctx)
          : undefined,
  };
}
