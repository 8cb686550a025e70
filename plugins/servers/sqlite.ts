import type { PluginProfile } from "#plugin-api";

/** Any server with one of these reads. */
export const sql: PluginProfile = {
  name: "sql",
  match: {
    tools: [
      "list_tables(...)",
      "describe_table(table, ...)",
      "describe_table(table_name, ...)",
      "read_query(query, ...)",
    ],
  },
  readOnly: ["*"],
  guided: true,
  orient: async (server, ctx) => (await import("./sqlite/orient.ts")).orient(server, ctx),
};

/** mcp-server-sqlite, whose `read_query` takes only a SELECT. */
export const sqlite: PluginProfile = {
  name: "sqlite",
  match: {
    server: "sqlite",
    tools: [
      "read_query(query)",
      "write_query(query)",
      "create_table(query)",
      "list_tables()",
      "describe_table(table_name)",
      "append_insight(insight)",
    ],
  },
  readOnly: ["read_query", "list_tables", "describe_table"],
  failure: "^(Database error|Error): ",
};
