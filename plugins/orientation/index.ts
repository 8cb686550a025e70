import type { Context, Input, Message, Plugin, Tool } from "#plugin-api";
import { type Survey, survey } from "./survey.ts";

interface LookedUp {
  /** What the model is shown, a message each. */
  texts: string[];
  hasContent: boolean;
}

interface Memory {
  survey?: Survey;
  input?: Input;
  lookedUp?: LookedUp;
}

/** A batch looks once, so that its records share the start of their prompts. */
async function surveyOf(ctx: Context<Memory>): Promise<Survey> {
  ctx.state.survey ??= await ctx.once(() => survey(ctx));
  return ctx.state.survey;
}

async function lookUp({ orientations }: Survey, input: Input, ctx: Context): Promise<LookedUp> {
  const [samples, contents]: [string[], string[]] = [[], []];
  for (const orientation of [...orientations.values()].flat()) {
    const { texts = [], hasContent = false } = (await orientation.lookUp?.(input, ctx)) ?? {};
    (hasContent ? contents : samples).push(...texts);
  }
  // They are a help, and must not crowd out the prompt.
  const fits = ctx.countTokens(contents.join("\n")) <= ctx.tokensLeft / 2;
  return { texts: [...samples, ...(fits ? contents : [])], hasContent: fits && contents.length > 0 };
}

/** Tells the model what each server holds, and reads what the prompt names. On by default. */
export function orientation(): Plugin<Memory> {
  return {
    name: "orientation",
    state: () => ({}),

    async onInput(input, ctx) {
      Object.assign(ctx.state, { input, lookedUp: undefined });
      // Whether a guided model may answer without tools depends on the names that are there.
      if (ctx.toolMode === "guided" && input.attachments.length === 0) await surveyOf(ctx);
    },

    async onCallEnd(_outcome, { id, server, caller }, ctx) {
      const call = ctx.calls.at(-1);
      const notes: string[] = [];
      for (const { afterCall } of (!caller && ctx.state.survey?.orientations.get(server)) || [])
        notes.push((call?.id === id && (await afterCall?.(call, ctx))) || "");
      return notes.filter(Boolean).join("\n") || undefined;
    },

    // As the user's words, since a template puts the system prompt ahead of the tools, whose cache would break.
    async beforeModel({ messages, tools }, ctx) {
      const { state } = ctx;
      const { input } = state;
      if (!input || (tools.length === 0 && !state.lookedUp)) return;
      // Only now, since a prompt that needs no tool needs no server.
      const found = await surveyOf(ctx);
      state.lookedUp ??= await lookUp(found, input, ctx);
      const asUser = (text: string): Message => ({ role: "user", text });
      const prompt = messages.findLastIndex(({ role, text }) => role === "user" && text.includes(input.prompt));
      const first = messages.findIndex(({ role }) => role !== "system");
      const told = messages
        .toSpliced(Math.max(first, prompt), 0, ...state.lookedUp.texts.map(asUser))
        .toSpliced(first, 0, ...(found.text ? [asUser(found.text)] : []));
      const offered = (tool: Tool): Tool =>
        (found.orientations.get(tool.server) ?? []).reduce(
          (shown, { offer }) => offer?.(shown, input, ctx) ?? shown,
          tool,
        );
      return { messages: told, tools: tools.map(offered), hasRead: state.lookedUp.hasContent };
    },
  };
}
