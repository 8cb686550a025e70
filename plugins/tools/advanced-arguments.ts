import { isSmall, type Plugin, type Tool } from "#plugin-api";
import { requiredOf } from "../lib/local-files.ts";
import { hasEveryWord } from "../lib/named.ts";

function shownFor(prompt: string, tool: Tool): Tool {
  const { advanced } = tool.profile ?? {};
  if (!advanced) return tool;
  // biome-ignore lint/suspicious/noExplicitAny: a JSON Schema
  const isShown = ([key, schema]: [string, any]): boolean =>
    !advanced.includes(key) ||
    requiredOf(tool).includes(key) ||
    [key, ...((schema.items ?? schema).enum ?? [])].some((name) => hasEveryWord(prompt, String(name)));
  const properties = Object.fromEntries(Object.entries(Object(tool.inputSchema.properties)).filter(isShown));
  return { ...tool, inputSchema: { ...tool.inputSchema, properties } };
}

/** Keeps the arguments that a profile calls advanced from a small model, unless the prompt speaks of them. Always on. */
export const advancedArguments = (): Plugin<string> => ({
  name: "advanced-arguments",
  state: () => "",

  onInput({ prompt }, ctx) {
    ctx.state = prompt;
  },

  beforeModel: ({ tools }, { model, state }) =>
    isSmall(model) ? { tools: tools.map((tool) => shownFor(state, tool)) } : undefined,
});
