// An MCP server with no SDK to load, so that only the host is timed. Its argument is a start-up delay in milliseconds.
const integer = { type: "integer" };
const TOOL = {
  name: "add",
  description: "Add two numbers",
  inputSchema: { type: "object", properties: { a: integer, b: integer }, required: ["a", "b"] },
  annotations: { readOnlyHint: true },
};

interface Params {
  protocolVersion: string;
  arguments: { a: number; b: number };
}

const METHODS: Record<string, (params: Params) => object> = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "instant", version: "1" },
  }),
  "tools/list": () => ({ tools: [TOOL] }),
  "tools/call": ({ arguments: { a, b } }) => ({ content: [{ type: "text", text: String(a + b) }] }),
};

await Bun.sleep(Number(process.argv[2] ?? 0));
for await (const line of console) {
  const { id, method, params } = JSON.parse(line || "{}");
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: METHODS[method]?.(params) ?? {} }));
}

export {};
