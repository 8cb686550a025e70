import type { PluginProfile } from "#plugin-api";

/** Any server with one of these reads, such as mcp-server-git. */
export const git: PluginProfile = {
  name: "git",
  match: { tools: ["git_status(repo_path, ...)", "git_log(repo_path, ...)"] },
  readOnly: ["*"],
  guided: true,
  orient: async (server, ctx) => (await import("./git/orient.ts")).orient(server, ctx),
};
