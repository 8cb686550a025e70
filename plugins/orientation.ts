import { basename, extname, join } from "node:path/posix";
import { type Context, fileReaders, type Plugin, type Tool } from "#plugin-api";
import { localPathsOf, requiredOf, statsOf } from "./local-files.ts";
import { type Survey, survey } from "./orientation/survey.ts";

const MOST_READ_FIRST = 2;
const LONGEST_READ_FIRST = 2000;
const PATH_HINT = 'With no slash in front, such as "name" or "folder/name.txt"';
/** Left to guess, a small model makes a path absolute, or names the folder where a file is meant. */
const HINTS = new Map([
  ["path", PATH_HINT],
  ["source", PATH_HINT],
  ["destination", "The whole new path with its name, such as folder/name.txt"],
  ["content", "The new text of the file in full, with the change made"],
]);

const STATEMENT_HINT = "UPDATE changes a row that is there, and INSERT is only for a new one";

function withHints(tool: Tool, hasFiles: boolean): Tool {
  const { places, statement } = tool.roles;
  const properties = Object.entries(tool.inputSchema.properties ?? {}).map(([key, schema]) => {
    if (key === statement && tool.likelyEffect === "change" && /UPDATE/.test(tool.description))
      return [key, { ...schema, description: STATEMENT_HINT }];
    return [key, hasFiles && places.length > 0 && HINTS.has(key) ? { description: HINTS.get(key), ...schema } : schema];
  });
  return properties.length > 0
    ? { ...tool, inputSchema: { ...tool.inputSchema, properties: Object.fromEntries(properties) } }
    : tool;
}

/** Left alone, a small model imagines what a file holds. So a short one that the prompt names is read first. */
async function firstReads(prompt: string, { files }: Survey, ctx: Context): Promise<Tool[]> {
  const isNamed = (name: string): boolean =>
    name.includes(".") && new RegExp(String.raw`(?<![\w./-])${RegExp.escape(name)}(?!\.?[\w/-])`, "i").test(prompt);
  const reads: Tool[] = [];
  for (const { server, path } of files
    .filter(({ path }) => isNamed(path) || isNamed(basename(path)))
    .slice(0, MOST_READ_FIRST)) {
    const reader = fileReaders(ctx.tools).find(
      (tool) => tool.server === server && requiredOf(tool).length === 1 && ctx.runsAtOnce(tool),
    );
    const sizeOnDisk = (): string => String(localPathsOf(server, path, ctx).map(statsOf).find(Boolean)?.size);
    if (!reader || !(Number(await ctx.recorded("size", sizeOnDisk)) <= LONGEST_READ_FIRST)) continue;
    reads.push({ ...reader, inputSchema: { properties: { [reader.roles.places[0] ?? ""]: { enum: [path] } } } });
  }
  return reads;
}

/** Tells the model which files, tables and repository there are, as the servers' own listing tools give them. On by default. */
export function orientation(): Plugin<{ survey?: Survey; firstReads?: Tool[] }> {
  /** A batch looks once, so that its records share the start of their prompts. */
  let ofBatch: Promise<Survey> | undefined;
  return {
    name: "orientation",
    state: () => ({}),

    async onInput({ prompt }, ctx) {
      if (ctx.line !== undefined) ofBatch ??= survey(ctx);
      ctx.state.survey ??= await (ctx.line === undefined ? survey(ctx) : ofBatch);
      ctx.state.firstReads = ctx.toolMode === "guided" ? await firstReads(prompt, ctx.state.survey as Survey, ctx) : [];
    },

    // A model expects what `mv` does. It is told, since no repair may send a change elsewhere.
    onCallEnd({ status, rawText }, { arguments: { source, destination } }) {
      if (status !== "error" || typeof source !== "string" || typeof destination !== "string") return;
      if (/exists|EISDIR/.test(rawText) && !extname(destination) && basename(source) !== basename(destination))
        return `If ${destination} is the folder to put it in, the destination is ${join(destination, basename(source))}`;
    },

    // As the user's words, since a template puts the system prompt ahead of the tools, whose cache would break.
    beforeModel({ messages, tools }, { state, toolMode, calls }) {
      const { text, covered, files } = state.survey ?? {};
      if (!text || tools.length === 0) return;
      const first = messages.findIndex(({ role }) => role !== "system");
      const told = messages.toSpliced(first, 0, { role: "user", text });
      if (toolMode !== "guided") return { messages: told };
      const own = calls.filter(({ caller }) => !caller);
      const read = state.firstReads?.[own.length];
      const listed = tools.map((tool) => ({
        ...withHints(tool, !!files?.length),
        isNameOnly: covered?.has(tool.name),
      }));
      // What has no more to tell only leads a small model astray, so it waits until the model has tried something else.
      const mayCall =
        own.length <= (state.firstReads?.length ?? 0) ? listed.filter(({ isNameOnly }) => !isNameOnly) : undefined;
      return { messages: told, tools: listed, mustCall: read && [read], mayCall };
    },
  };
}
