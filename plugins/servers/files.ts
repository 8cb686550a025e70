import type { PluginProfile } from "#plugin-api";

/** Any server with one of these reads, such as @modelcontextprotocol/server-filesystem and the tools of `--dir`. */
export const files: PluginProfile = {
  name: "files",
  match: {
    tools: [
      "ls(...)",
      "list_files(...)",
      "list_files(path, ...)",
      "list_directory(path, ...)",
      "list_allowed_directories(...)",
      "read_file(path, ...)",
      "read_text_file(path, ...)",
      "obsidian_get_file_contents(filepath, ...)",
      "get_file_contents(owner, repo, path, ...)",
    ],
  },
  readOnly: ["*"],
  guided: true,
  orient: async (server, ctx) => (await import("./files/orient.ts")).orient(server, ctx),
};
