// Lets the model read a SQLite database unasked, and never change it.
//   agent --plugin examples/select-only.ts --mcp 'sqlite=uvx --with "mcp<2" mcp-server-sqlite --db-path shop.db' "..."
import { definePlugin, type ToolCall } from "pipe-agent";

/** One statement, and no WITH, which may lead up to a DELETE. */
const SINGLE_SELECT = /^\s*select\b[^;]*;?\s*$/i;

function onlyReads({ tool, arguments: args }: ToolCall): boolean {
  if (tool === "read_query") return SINGLE_SELECT.test(String(args.query));
  // The server pastes this name into a statement.
  if (tool === "describe_table") return /^\w+$/.test(String(args.table_name));
  return tool === "list_tables";
}

export default definePlugin({
  name: "select-only",
  // This hook sees the final arguments, and its denial wins over --yes.
  approveToolCall(call) {
    if (call.server !== "sqlite") return;
    return onlyReads(call) ? "allow" : { deny: "Only a single SELECT through read_query is allowed." };
  },
});
