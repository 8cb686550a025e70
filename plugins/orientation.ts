import { basename, extname, join } from "node:path/posix";
import type { Plugin, Tool } from "#plugin-api";
import { type Survey, survey } from "./jobs/survey.ts";

const PATH_HINT = 'With no slash in front, such as "name" or "folder/name.txt"';
/** Left to guess, a small model makes a path absolute, or names the folder where a file is meant. */
const HINTS = new Map([
  ["path", PATH_HINT],
  ["source", PATH_HINT],
  ["destination", "The whole new path with its name, such as folder/name.txt"],
  ["content", "The new text of the file in full, with the change made"],
]);

function withHints(tool: Tool): Tool {
  const own = Object.entries(tool.inputSchema.properties ?? {});
  if (!own.some(([key]) => HINTS.get(key) === PATH_HINT)) return tool;
  const properties = own.map(([key, schema]) => [
    key,
    HINTS.has(key) ? { description: HINTS.get(key), ...schema } : schema,
  ]);
  return { ...tool, inputSchema: { ...tool.inputSchema, properties: Object.fromEntries(properties) } };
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

    // A model expects what `mv` does. It is told, since no repair may send a change elsewhere.
    onCallEnd({ status, rawText }, { arguments: { source, destination } }) {
      if (status !== "error" || typeof source !== "string" || typeof destination !== "string") return;
      if (/exists|EISDIR/.test(rawText) && !extname(destination) && basename(source) !== basename(destination))
        return `If ${destination} is the folder to put it in, the destination is ${join(destination, basename(source))}`;
    },

    // As the user's words, since a template puts the system prompt ahead of the tools, whose cache would break.
    beforeModel({ messages, tools }, { state, toolMode }) {
      const { text, covered } = state.survey ?? {};
      if (!text || !covered || tools.length === 0) return;
      const first = messages.findIndex(({ role }) => role !== "system");
      const isWanted = (about?: string): boolean =>
        !!about &&
        about.match(/\p{L}{4,}/gu)?.some((word) => state.prompt?.toLowerCase().includes(word.toLowerCase())) === true;
      // Those that depend on the prompt come last, so that the others stay cached from one job to the next.
      const left = [
        ...tools.filter(({ name }) => !covered.has(name)),
        ...tools.filter(({ name }) => isWanted(covered.get(name))),
      ].map((tool) => (/^Files: /m.test(text) ? withHints(tool) : tool));
      return {
        messages: messages.toSpliced(first, 0, { role: "user", text }),
        tools: toolMode === "guided" ? left : tools,
      };
    },
  };
}
