// Has the model shorten a long result to what the prompt needs, so that several such results fit one conversation.
//   agent --plugin examples/shorten-results.ts --dir . "what does notes.txt say about the fence?"
import { definePlugin } from "pipe-agent";

const LONG_TOKENS = 400;

export default definePlugin({
  name: "shorten-results",
  state: () => ({ prompt: "" }),

  onInput({ prompt }, { state }) {
    state.prompt = prompt;
  },

  async afterToolCall({ text, isError }, call, ctx) {
    const tokens = ctx.countTokens(text);
    // What the model could not read at once is left to `truncate`.
    if (isError || tokens <= LONG_TOKENS || tokens > ctx.tokensLeft) return;
    const short = await ctx.generate({
      prompt: `${text}\n\nFrom the text above, copy only the lines that matter for this task: ${ctx.state.prompt}`,
      maxTokens: LONG_TOKENS / 2,
    });
    ctx.notice(`The model shortened the result of ${call.tool} from about ${tokens} tokens.`, "result_cut");
    return { text: short };
  },
});
