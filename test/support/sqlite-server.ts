// An MCP server that runs SQL on the database that its last argument names, alone or as `--flag=path`, and keeps it open.
import { Database } from "bun:sqlite";

const database = new Database(process.argv.at(-1).replace(/^--[\w-]+=/, ""));
database.run("PRAGMA busy_timeout = 5000");
const inputSchema = { type: "object", properties: { sql: { type: "string" } }, required: ["sql"] };
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "sql", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "execute", description: "Runs SQL", inputSchema }] }),
  "tools/call": ({ arguments: { sql } }) => ({
    content: [{ type: "text", text: `${database.run(sql).changes} rows affected` }],
  }),
};

for await (const line of console) {
  const { id, method, params } = JSON.parse(line || "{}");
  if (id === undefined) continue;
  const reply = await Promise.try(() => ({ result: results[method](params) })).catch(({ message }) => ({
    error: { code: results[method] ? -32603 : -32601, message },
  }));
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
