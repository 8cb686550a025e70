import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { type Message, Ollama, type Tool, type ToolCall } from "ollama/browser";
import { describeCall, type Ending, SAMPLING, type ServerEntry, type Trial } from "./host.ts";

export async function connect(entry: ServerEntry): Promise<Client> {
  const client = new Client({ name: "plain-loop", version: "1" });
  await client.connect(
    "url" in entry
      ? new StreamableHTTPClientTransport(new URL(entry.url))
      : new StdioClientTransport({
          ...entry,
          env: { ...(process.env as Record<string, string>), ...entry.env },
          stderr: "ignore",
        }),
  );
  return client;
}

export async function resultText(client: Client | undefined, call: ToolCall["function"]): Promise<string> {
  if (!client) return `Unknown tool: ${call.name}`;
  try {
    const result = (await client.callTool({ name: call.name, arguments: call.arguments })) as CallToolResult;
    return result.content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
  } catch (error) {
    return String(error);
  }
}

/** Granite's calls come back as text, after its own tag, where the server does not parse them. */
function taggedCalls(content: string): ToolCall[] {
  try {
    return JSON.parse(/^\s*<\|tool_call\|>(.*)/s.exec(content)?.[1] ?? "[]").map((call: ToolCall["function"]) => ({
      function: call,
    }));
  } catch {
    return [];
  }
}

async function systemPrompt([client]: Client[], name?: string): Promise<Message[]> {
  const { messages = [] } = (name && (await client?.getPrompt({ name }))) || {};
  return messages.map(({ content }) => ({ role: "system", content: content.type === "text" ? content.text : "" }));
}

/** The loop of the tutorials: schemas as they come, and errors fed back. */
export async function plainLoop(trial: Trial): Promise<Ending> {
  const made: string[] = [];
  const clients = await Promise.all(Object.values(trial.servers).map(connect));
  const owners = new Map<string, Client>();
  const tools: Tool[] = [];
  for (const client of clients) {
    for (const { name, description, inputSchema } of (await client.listTools()).tools) {
      owners.set(name, client);
      tools.push({ type: "function", function: { name, description, parameters: inputSchema } });
    }
  }
  const patientFetch = (url: string, init: RequestInit) => fetch(url, { ...init, timeout: false } as RequestInit);
  const ollama = new Ollama({ host: trial.ollama, fetch: patientFetch as typeof fetch });
  const options = { temperature: SAMPLING.temperature, num_predict: SAMPLING.maxTokens, num_ctx: SAMPLING.numCtx };
  const messages: Message[] = [
    ...(await systemPrompt(clients, trial.serverPrompt)),
    { role: "user", content: trial.prompt },
  ];
  try {
    for (let step = 0; step < trial.maxSteps && !trial.isDecided(); step++) {
      let content = "";
      const calls: ToolCall[] = [];
      for await (const { message } of await ollama.chat({
        model: trial.model,
        messages,
        tools,
        options,
        think: SAMPLING.think,
        stream: true,
        // Left to itself, Ollama would cut the start off, and spend minutes on a prompt with half of its tools.
        ...{ truncate: false },
      })) {
        content += message.content;
        calls.push(...(message.tool_calls ?? []));
      }
      if (calls.length === 0 && calls.push(...taggedCalls(content)) > 0) content = "";
      if (calls.length === 0) return { text: content, exitCode: 0, calls: made };
      messages.push({ role: "assistant", content, tool_calls: calls });
      for (const { function: call } of calls) {
        const result = await resultText(owners.get(call.name), call);
        made.push(describeCall(call.name, call.arguments, result));
        messages.push({ role: "tool", tool_name: call.name, content: result });
      }
    }
    return { text: "", exitCode: 0, calls: made };
  } catch (error) {
    // The list of tools alone may be more than the context holds.
    if (!/context|too long/i.test(String(error))) throw error;
    return { text: "", exitCode: 1, calls: made };
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}
