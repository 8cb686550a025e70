import type { Context, Input, Message, Plugin, Tool } from "#plugin-api";
import { adviceOnBranch, adviceOnMove } from "./orientation/advice.ts";
import { withExistingPaths, withHints } from "./orientation/narrowing.ts";
import { type FirstReads, readFirst } from "./orientation/read-first.ts";
import { type Survey, stateOf, survey } from "./orientation/survey.ts";

interface Memory {
  survey?: Survey;
  /** The run in which the survey was made. In a later one, there may be other files. */
  surveyedIn?: string;
  input?: Input;
  firstReads?: FirstReads;
  /** The state of a repository after each call that changed it. */
  states: Map<string, string | undefined>;
}

/** A small model takes a job for done when it has staged a file or made a branch. So it is shown where that has left it. */
async function withStates(messages: Message[], ctx: Context<Memory>): Promise<Message[]> {
  const { states, survey } = ctx.state;
  const last = ctx.calls.findLast(({ caller }) => !caller);
  const status = last?.change && survey?.statuses.find(({ server }) => server === last.server);
  if (last && status && !states.has(last.id)) states.set(last.id, await stateOf(status, ctx));
  return messages.map((message) => {
    const state = message.role === "tool" && states.get(message.callId);
    return state ? { ...message, text: `${message.text.trimEnd()}\n${state}` } : message;
  });
}

function asOffered(tool: Tool, { state, calls, runId }: Context<Memory>): Tool {
  const tree = state.survey?.trees.find(({ lister }) => lister.server === tool.server);
  const isCurrent = state.surveyedIn === runId && calls.every(({ change }) => !change);
  const narrowed = tree && isCurrent ? withExistingPaths(tool, tree, state.input?.prompt ?? "") : tool;
  return { ...(tree ? withHints(narrowed) : tool), isNameOnly: state.survey?.covered.has(tool.name) };
}

/** Tells the model which files, tables and repository there are, and reads what the prompt names. On by default. */
export function orientation(): Plugin<Memory> {
  return {
    name: "orientation",
    state: () => ({ states: new Map() }),

    async onInput(input, ctx) {
      if (ctx.line === undefined) ctx.state.surveyedIn ??= ctx.runId;
      // A batch looks once, so that its records share the start of their prompts.
      ctx.state.survey ??= await ctx.once(() => survey(ctx));
      Object.assign(ctx.state, { input, firstReads: undefined });
    },

    onCallEnd({ status, rawText }, call, ctx) {
      if (status === "error")
        return adviceOnMove(call, rawText) ?? adviceOnBranch(call, ctx.state.survey?.branches, ctx);
    },

    // As the user's words, since a template puts the system prompt ahead of the tools, whose cache would break.
    async beforeModel({ messages, tools }, ctx) {
      const { state } = ctx;
      if (!state.survey || !state.input || (tools.length === 0 && !state.firstReads)) return;
      // Only now, since a prompt that needs no tool needs no file.
      state.firstReads ??= await readFirst(state.survey, state.input, ctx);
      const asUser = (text: string): Message => ({ role: "user", text });
      const prompt = messages.findLastIndex(
        ({ role, text }) => role === "user" && text.includes(state.input?.prompt ?? ""),
      );
      const first = messages.findIndex(({ role }) => role !== "system");
      const told = messages
        .toSpliced(Math.max(first, prompt), 0, ...state.firstReads.texts.map(asUser))
        .toSpliced(first, 0, ...(state.survey.text ? [asUser(state.survey.text)] : []));
      if (ctx.toolMode !== "guided") return { messages: told };
      const listed = tools.map((tool) => asOffered(tool, ctx));
      return { messages: await withStates(told, ctx), tools: listed, hasRead: state.firstReads.hasFiles };
    },
  };
}
