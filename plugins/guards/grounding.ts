import { type Context, isSmall, type Message, type Plugin } from "#plugin-api";
import { formOf } from "../lib/try-generate.ts";
import { unfounded } from "../lib/unfounded.ts";

/** A longer answer is a text that the model has composed, in which much is rightly new. */
const LONGEST_CHECKED = 400;
/** The most of the results that the model reads again, to judge its answer by them. */
const LONGEST_JUDGED = 2000;
const VERDICT = { type: "object", properties: { follows: { type: "boolean" } }, required: ["follows"] };

const itemsIn = (text: string): number => text.split(/\n|, /).length;

const saidIn = (message: Message): string =>
  message.role === "assistant" && message.calls
    ? JSON.stringify(message.calls.map((call) => call.arguments))
    : message.text;

/** A figure that is in no result may have been worked out from them, which only the model can say. */
async function isDisowned(answer: string, strangers: string, ctx: Context): Promise<boolean> {
  const results = ctx.sent.flatMap(({ role, text }) => (role === "tool" ? text : [])).join("\n");
  if (!results || results.length > LONGEST_JUDGED) return false;
  const prompt = `Results:\n${results}\n\nAnswer: ${answer}\n\nThe results do not state this: ${strangers}. Does it follow from them, by a calculation or a conversion?`;
  const verdict = await formOf<{ follows: boolean }>({ prompt, schema: VERDICT, maxTokens: 16 }, ctx);
  return verdict?.follows === false;
}

/** Sends back, once, a short answer with a number or a name that is in no result. On by default. */
export function grounding(): Plugin<{ sentBeforeRetry?: readonly Message[] }> {
  return {
    name: "grounding",
    order: "last",
    state: () => ({}),

    onInput(_input, { state }) {
      state.sentBeforeRetry = undefined;
    },

    async onAnswer({ text, canRetry }, ctx) {
      const { state, calls, sent, need, toolMode, notice, fail } = ctx;
      const own = calls.filter(({ caller }) => !caller);
      const results = own.filter(({ status }) => status === "ok");
      // After a read that failed, a model is apt to make up what it was looking for.
      const hasLooked = results.length > 0 || own.some(({ likelyEffect }) => likelyEffect === "read");
      if ((!hasLooked && need !== "look") || text.length > LONGEST_CHECKED || text.includes("```")) return;
      // A model that makes its own calls can count the lines of a result.
      const lines = toolMode === "guided" ? 0 : results.reduce((sum, { text }) => sum + itemsIn(text), 0);
      // The answer that was sent back, and the message that sent it, are no evidence.
      const evidence = state.sentBeforeRetry
        ? [...state.sentBeforeRetry, ...sent.filter(({ role }) => role === "tool")]
        : sent;
      const known = [...new Set(evidence.map(saidIn))].join("\n");
      const strangers = unfounded(text, known, lines).join(", ");
      if (!strangers) return;
      if (state.sentBeforeRetry || !canRetry) {
        const message = `No result has this, which the answer says: ${strangers}`;
        // A small model cannot calculate, so a figure of its own that is too large for a count is made up.
        const isMadeUp =
          toolMode === "guided" || isSmall(ctx.model)
            ? (need === "look" || toolMode !== "guided") &&
              unfounded(text, known, itemsIn(known)).some((one) => /^\d/.test(one))
            : await isDisowned(text, strangers, ctx);
        return isMadeUp ? fail(`The job is not done. ${message}`, "unfinished") : notice(message, "unfounded");
      }
      state.sentBeforeRetry = sent;
      return { retry: `No result has this: ${strangers}. Look it up, or answer with what the results say.` };
    },
  };
}
