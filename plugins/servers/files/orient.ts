// Lists a server's files, and shapes its tools by what is there.
import { basename, extname, join } from "node:path/posix";
import { type CallRecord, type Context, type Orientation, shorten, type Tool, wordsOf } from "#plugin-api";
import { requiredOf } from "../../lib/local-files.ts";
import { tryCall } from "../../lib/reads.ts";
import { isAbout, isGuided, joined, LONGEST_TEXT, listersOf, MOST_FOLLOWED, MOST_NAMES, placeOf } from "../listing.ts";
import { fromTree } from "./look-up.ts";
import { withExistingPaths, withHints } from "./narrowing.ts";
import { listFolder, open, type Tree } from "./tree.ts";

function findsFiles(tool: Tool): boolean {
  const findsByName = requiredOf(tool).includes("pattern") && !/content|lines?\b/i.test(tool.description);
  return (
    tool.effect === "read" &&
    (findsByName || wordsOf(tool.tool).some((word) => /^(list|tree|media|multiple)$/.test(word)))
  );
}

/** A model expects what `mv` does. No repair may send a change elsewhere, so it is only told. */
function adviceOnMove({ arguments: { source, destination }, status, text }: CallRecord): string | undefined {
  if (status !== "error" || typeof source !== "string" || typeof destination !== "string") return undefined;
  return /exists|EISDIR/.test(text) && !extname(destination) && basename(source) !== basename(destination)
    ? `If ${destination} is the folder to put it in, the destination is ${join(destination, basename(source))}`
    : undefined;
}

/** A server that works as a shell does lists where it stands. */
async function presentFolder(tools: Tool[], ctx: Context): Promise<string | undefined> {
  const lister = tools.find((tool) => isAbout(tool, /^ls$/) && requiredOf(tool).length === 0);
  const text = lister && (await tryCall(lister, {}, ctx));
  return text && `${lister?.name} gives: ${shorten(text, LONGEST_TEXT)}`;
}

export async function orient(server: string, ctx: Context): Promise<Orientation> {
  const tools = listersOf(server, ctx);
  const lister = tools.find(
    (tool) =>
      isAbout(tool, /^(director(y|ies)|dir|folder|files)$/) && placeOf(tool) && wordsOf(tool.tool).includes("list"),
  );
  if (!lister) return { text: await presentFolder(tools, ctx), afterCall: adviceOnMove };
  const top = await listFolder(lister, "", ctx);
  const tree: Tree = { lister, paths: new Set(top), unlisted: new Set(top.filter((name) => name.endsWith("/"))) };
  const opened = top.length < MOST_NAMES / 2 ? [...tree.unlisted].slice(0, MOST_FOLLOWED) : [];
  const names: string[] = [];
  for (const name of top) {
    const inner = opened.includes(name) ? await open(tree, name, ctx) : [];
    names.push(...(inner.length > 0 && inner.length <= MOST_FOLLOWED ? inner : [name]));
  }
  // Once every file is named, other ways to find one only lead a small model astray.
  const isAllNamed = top.length > 0 && names.length <= MOST_NAMES && !names.some((name) => name.endsWith("/"));
  // In a later run, or another record of a batch, there may be other files.
  const listedIn = ctx.line === undefined ? ctx.runId : undefined;
  return {
    text: top.length > 0 ? `Files: ${joined(names)}` : undefined,
    lookUp: async (input, ctx) => ({ texts: await fromTree(tree, input, ctx), hasContent: true }),
    offer(tool, { prompt }, ctx) {
      if (!isGuided(ctx)) return tool;
      const isCurrent = listedIn === ctx.runId && ctx.calls.every(({ change }) => !change);
      const hinted = withHints(isCurrent ? withExistingPaths(tool, tree, prompt) : tool);
      return isAllNamed && findsFiles(tool) ? { ...hinted, isNameOnly: true } : hinted;
    },
    afterCall: adviceOnMove,
  };
}
