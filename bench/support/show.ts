import type { Plugin } from "pipe-agent";

/** For reading failures: prints what is new in each request, and the reply. */
export const show: Plugin = {
  name: "show",
  async wrapModel(request, next) {
    const reply = await next(request);
    const added = request.messages.slice(request.messages.findLastIndex(({ role }) => role === "assistant") + 1);
    console.error(
      `> ${added
        .map(({ text }) => text)
        .join("\n")
        .slice(-1200)}\n< ${reply.text}${reply.calls.map((call) => `${call.name} ${JSON.stringify(call.arguments)}`)}`,
    );
    return reply;
  },
};
