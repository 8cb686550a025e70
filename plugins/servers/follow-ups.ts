import type { Plugin } from "#plugin-api";

const NAME = "follow-ups";

/** Makes the read that a profile wants after a call, and adds its result to that call's. Always on. */
export function followUps(): Plugin {
  return {
    name: NAME,
    order: "pre",
    predictApproval: () => undefined,

    // Its arguments are the profile's, so it sends nothing of the model's anywhere. A rule that asks or denies still holds.
    approveToolCall: ({ caller, annotations }) => (caller === NAME && annotations.readOnlyHint ? "allow" : undefined),

    async afterToolCall({ text, isError }, { server, caller, profile }, ctx) {
      const { tool: name, arguments: args } = profile?.followedBy ?? {};
      const tool = ctx.tools.find((tool) => tool.server === server && tool.tool === name && tool.effect === "read");
      if (!tool || isError || caller) return;
      const read = await ctx.callTool(tool.name, args, { quiet: true, optional: true, whole: true });
      if (read.status === "ok") return { text: `${text}\nThen ${tool.name} gave:\n${read.text}` };
    },
  };
}
