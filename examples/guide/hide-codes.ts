import { definePlugin } from "pipe-agent";

export default definePlugin({
  name: "hide-codes",
  afterToolCall: ({ text }) => ({ text: text.replaceAll(/\d{4}/g, "****") }),
});
