import type { PluginProfile } from "#plugin-api";

/** mcp-server-fetch. Its tool takes an address, and so is still asked about. */
export const fetch: PluginProfile = {
  name: "fetch",
  match: { server: "mcp-fetch", tools: ["fetch(url, max_length?, start_index?, raw?)"] },
  readOnly: ["fetch"],
  empty: "\\n<error>(No more content available|Page failed to be simplified)",
  tools: {
    fetch: {
      description: "Read the web page at a URL. Make one call for each URL.",
      advanced: ["max_length", "raw"],
    },
  },
};
