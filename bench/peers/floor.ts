// The least that a host on Bun and the two SDKs can do: floor CONFIG MODEL PROMPT
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { type Message, Ollama, type Tool } from "ollama/browser";

async function connect(entry: { command: string; args: string[] }): Promise<Client> {
  const [{ Client }, { StdioClientTransport }] = await Promise.all([
    import("@modelcontextprotocol/sdk/client/index.js"),
    import("@modelcontextprotocol/sdk/client/stdio.js"),
  ]);
  const client = new Client({ name: "floor", version: "1" });
  await client.connect(new StdioClientTransport(entry));
  return client;
}

const [config = "", model = "", prompt = ""] = process.argv.slice(2);
const entries: Parameters<typeof connect>[0][] = Object.values((await Bun.file(config).json()).mcpServers);
const clients = await Promise.all(entries.map(connect));
const owners = new Map<string, Client>();
const tools: Tool[] = [];
for (const client of clients) {
  for (const { name, description, inputSchema } of (await client.listTools()).tools) {
    owners.set(name, client);
    tools.push({ type: "function", function: { name, description, parameters: inputSchema } });
  }
}

const ollama = new Ollama({ host: process.env.OLLAMA_HOST });
const messages: Message[] = [{ role: "user", content: prompt }];
while (messages.at(-1)?.role !== "assistant") {
  const { message } = await ollama.chat({ model, messages, tools });
  messages.push(message);
  for (const { function: call } of message.tool_calls ?? []) {
    messages.push({ role: "tool", content: JSON.stringify((await owners.get(call.name)?.callTool(call))?.content) });
  }
}
console.log(messages.at(-1)?.content);
await Promise.all(clients.map((client) => client.close()));
