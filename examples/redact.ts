// Keeps secrets in tool results from the model, and so from the answer.
//   agent --plugin examples/redact.ts --dir . "what does settings.ini say?"
import { definePlugin } from "pipe-agent";

/** Your own kinds of secret. `ctx.mask` knows the usual tokens, and `password=...` and its kin. */
const PATTERNS = [/\b(?:\d{4}[ -]?){3}\d{4}\b/g, /\b\d{3}-\d{2}-\d{4}\b/g];

export default definePlugin({
  name: "redact",
  afterToolCall({ text }, call, ctx) {
    const clean = PATTERNS.reduce((rest, pattern) => rest.replace(pattern, "[hidden]"), ctx.mask(text));
    if (clean !== text) ctx.notice(`Hid something in the result of ${call.tool}.`);
    return { text: clean };
  },
});
