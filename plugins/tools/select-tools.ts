import { type Context, checkOptions, matchesTool, type Plugin, shorten, type Tool } from "#plugin-api";
import { briefly } from "./select-tools/brief.ts";
import { rankTools, spread } from "./select-tools/ranking.ts";

export interface SelectToolsOptions {
  /** With more tools than this, only those that fit the prompt are offered. By default all are, if need be briefly, as long as they fit. */
  above?: number;
  /** How many are then offered. Default 8. */
  count?: number;
  /** Globs of tools that are always offered. */
  always?: string[];
}

interface Offer {
  /** In order. The list only grows, which keeps the prompt's start the same for the server's cache. */
  names: Set<string>;
  /** Every tool, the one that fits the prompt best first. */
  ranked: Tool[];
  /** What the tools are ranked for. */
  query: string;
  /** How the tools are described where all of them are offered, or all the main ones. `names` then has the others. */
  everyTool?: "whole" | "brief";
}

const NAME = "select-tools";
/** In guided steps a tool takes one line, so this many times more are all offered. */
const GUIDED_FACTOR = 4;
/** Past that, twice `count` get a line, and this many more are named. */
const MOST_NAMED = 64;
/** Of the room in the context. The same list in every job is read only once, so it may be a long one. */
const LIST_SHARE = 0.6;
const FOUND_AT_A_TIME = 3;
const MOST_SECONDARIES = 2;
const MAX_QUERY_CHARACTERS = 2000;
/** One tool with an essay for a description must not crowd out the rest. */
const MAX_TOKENS_PER_TOOL = 250;

const isSecondary = ({ profile }: Tool): boolean => profile?.isSecondary === true;

const listOf = (tools: Tool[]): string =>
  JSON.stringify(tools.map(({ name, description, inputSchema }) => [name, description, inputSchema.properties]));

/**
 * Makes the list of tools fit the context. Of too many, it offers those that suit the prompt, and a way to find the others. On by default.
 * @example selectTools({ count: 10, always: ["fs/read_text_file"] })
 */
export function selectTools(options: SelectToolsOptions = {}): Plugin<Offer> {
  checkOptions("selectTools", options, { above: "number", count: "number", always: "list" });
  const { above = 10, count = 8, always = [] } = options;
  const seen = new Set<string>();
  const scaled = (number: number, ctx: Context): number => number * (ctx.toolMode === "guided" ? GUIDED_FACTOR : 1);
  const isPinned = (tool: Tool): boolean => always.some((glob) => matchesTool(glob, tool));
  const choosable = (ctx: Context): Tool[] => ctx.tools.filter(({ onDemand }) => !onDemand);

  /** Those that are not main tools, and yet are pinned or fit the prompt better than any that is. */
  async function secondariesFor(ctx: Context<Offer>): Promise<Tool[]> {
    const ranked = await rankTools(choosable(ctx), ctx.state.query.slice(0, MAX_QUERY_CHARACTERS), ctx.signal, true);
    const best = ranked.slice(0, [...ranked.map(isSecondary), false].indexOf(false)).slice(0, MOST_SECONDARIES);
    return [...choosable(ctx).filter((tool) => isSecondary(tool) && isPinned(tool)), ...best];
  }

  async function rankAll(prompt: string, ctx: Context): Promise<Tool[]> {
    const tools = choosable(ctx);
    const ranked = await rankTools(tools, prompt.slice(0, MAX_QUERY_CHARACTERS), ctx.signal);
    const isBrief = ({ description }: Tool): boolean => ctx.countTokens(description) <= MAX_TOKENS_PER_TOOL;
    const best = new Set([...ranked.slice(0, 1), ...[...ranked, ...spread(tools)].filter(isBrief)]);
    return [...tools.filter(isPinned), ...best.values().filter((tool) => !isPinned(tool))];
  }

  async function choose(ctx: Context<Offer>): Promise<void> {
    const { state } = ctx;
    for (const { name } of ctx.tools) seen.add(name);
    let isNew = false;
    // A batch chooses once, so that its records share the start of their prompts.
    state.ranked = await ctx.once(() => {
      isNew = true;
      return rankAll(state.query, ctx);
    });
    // A long chat would otherwise end up with every tool.
    if (state.names.size > 2 * count) state.names.clear();
    for (const { name } of state.ranked.slice(0, state.ranked.filter(isPinned).length + count)) state.names.add(name);
    if (isNew && ctx.toolMode !== "guided")
      ctx.notice(
        `Offering ${state.names.size} of ${choosable(ctx).length} tools: ${[...state.names].join(", ")}.`,
        "tools_selected",
      );
  }

  return {
    name: NAME,
    order: "post",
    state: () => ({ names: new Set(), ranked: [], query: "" }),

    async onInput({ prompt, attachments }, ctx) {
      const { state } = ctx;
      const all = choosable(ctx).filter((tool) => !isSecondary(tool));
      const hasSecondaries = all.length < choosable(ctx).length;
      state.query = prompt || (attachments[0]?.text ?? "");
      state.everyTool = undefined;
      const isDefault = options.above === undefined && options.count === undefined && ctx.toolMode !== "guided";
      if (choosable(ctx).length <= scaled(above, ctx) && !(hasSecondaries && isDefault)) return;
      if (isDefault) {
        const room = ctx.tokensLeft * LIST_SHARE - ctx.countTokens(attachments.map(({ text }) => text).join("\n"));
        const fits = (tools: Tool[]): boolean => ctx.countTokens(listOf(tools)) <= room;
        state.everyTool = fits(all) ? "whole" : fits(all.map(briefly)) ? "brief" : undefined;
      }
      if (!state.everyTool) return choose(ctx);
      state.names.clear();
      for (const { name } of hasSecondaries ? await secondariesFor(ctx) : []) state.names.add(name);
      if (state.everyTool === "brief" && (ctx.line ?? 1) === 1)
        ctx.notice(
          `The ${all.length} tools are described briefly, to fit the context. One whose call fails is described whole.`,
          "tools_selected",
        );
    },

    async beforeModel({ tools }, ctx) {
      // Only the server's count tells how long the model's template makes the list.
      if (ctx.state.everyTool && tools.length > 0 && ctx.tokensLeft === 0) {
        ctx.state.everyTool = undefined;
        await choose(ctx);
      }
      const finder = ctx.tools.filter(({ server }) => server === NAME);
      const chosen = (): Tool[] =>
        [...ctx.state.names].flatMap((name) => tools.find((tool) => tool.name === name) ?? []);
      if (ctx.state.everyTool) {
        const main = tools.filter((tool) => !isSecondary(tool));
        const shown = main.map((tool) => (tool.onDemand || ctx.state.everyTool === "whole" ? tool : briefly(tool)));
        // What depends on the prompt comes last, so that the rest stays cached.
        return { tools: main.length < tools.length ? [...shown, ...finder, ...chosen()] : shown };
      }
      if (ctx.state.names.size === 0 || tools.length === 0) return;
      if (ctx.toolMode === "guided" && choosable(ctx).length <= scaled(above, ctx)) return;
      // A tool that a server adds in mid-run is most likely the next step.
      const added = tools.filter(({ name }) => !seen.has(name));
      for (const { name } of added.slice(0, count)) ctx.state.names.add(name);
      for (const { name } of added) seen.add(name);
      const helpers = [...finder, ...tools.filter(({ onDemand }) => onDemand)];
      const others = (ctx.toolMode === "guided" ? ctx.state.ranked : [])
        .flatMap(({ name }) => (!ctx.state.names.has(name) && tools.find((tool) => tool.name === name)) || [])
        .slice(0, count + MOST_NAMED)
        .map((tool, place) => ({ ...tool, isNameOnly: tool.isNameOnly || place >= count }));
      return { tools: [...chosen(), ...others, ...helpers] };
    },

    // In its result, since a change to the list would lose the cached prompt.
    onCallEnd({ status }, call, { state, calls, tools, countTokens }) {
      const tool = tools.find(({ server, tool }) => server === call.server && tool === call.tool);
      const failures = calls.filter((made) => made.tool === call.tool && made.status === "error");
      if (state.everyTool !== "brief" || !tool || call.caller || status !== "error" || failures.length > 1) return;
      const notes = Object.entries<{ description?: string }>(Object(tool.inputSchema.properties)).flatMap(
        ([key, { description }]) => (description ? `${key}: ${description}` : []),
      );
      const text = [`How to use ${tool.name}: ${tool.description.trim()}`, ...notes].join("\n");
      return shorten(text, Math.floor((text.length * 2 * MAX_TOKENS_PER_TOOL) / countTokens(text)));
    },

    tools: [
      {
        name: "find_tools",
        description: "Get more tools, when none of the others can do the job.",
        inputSchema: {
          type: "object",
          properties: { need: { type: "string", description: "What the tool must do, in English" } },
          required: ["need"],
        },
        annotations: { readOnlyHint: true, openWorldHint: false },
        onDemand: true,
        async run({ need }, ctx) {
          const isNew = (tool: Tool): boolean =>
            !ctx.state.names.has(tool.name) && (!ctx.state.everyTool || isSecondary(tool));
          const found = (await rankTools(choosable(ctx), need, ctx.signal))
            .filter(isNew)
            .slice(0, FOUND_AT_A_TIME)
            .map(({ name }) => name);
          for (const name of found) ctx.state.names.add(name);
          if (found.length > 0) return `You can now also call: ${found.join(", ")}.`;
          return `Nothing matches. Ask for one of these by name: ${choosable(ctx)
            .filter(isNew)
            .map(({ name }) => name)
            .join(", ")}.`;
        },
      },
    ],
  };
}
