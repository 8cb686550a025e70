// Our own MCP server. It knows the protocol, and nothing of what its tools do.
import { Readable, Writable } from "node:stream";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  type ElicitRequestFormParams,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type RequestId,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { AbortScope, untilAborted } from "../base/abort.ts";
import { messageOf } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { suggestion, visible } from "../base/text.ts";
import type { Ask, Question } from "../core/question.ts";
import { CLIENT_OPTIONS, IDENTITY, NO_DEADLINE_MS } from "./peer.ts";

/** A client may give up on a call that is silent, and a CPU can read for minutes before the first token. */
const HEARTBEAT_MS = 10_000;

export interface ServedCall {
  signal: AbortSignal;
  progress(message: string): void;
  /** Missing where the client cannot ask. */
  ask?: Ask;
}

export interface ServedTool {
  definition: Tool;
  call(args: JsonObject, call: ServedCall): Promise<CallToolResult>;
}

export interface Wire {
  input: AsyncIterable<Uint8Array>;
  write(text: string): void;
  warn(message: string): void;
  signal: AbortSignal;
}

function formFor({ message, choices, reasonFor }: Question): ElicitRequestFormParams {
  const answer = { type: "string" as const, title: "Answer", ...(choices && { enum: choices }) };
  const reason = reasonFor && { reason: { type: "string" as const, title: `If ${reasonFor}, why` } };
  return {
    message: visible(message),
    requestedSchema: { type: "object", properties: { answer, ...reason }, required: ["answer"] },
  };
}

function askThrough(server: Server, relatedRequestId: RequestId): Ask | undefined {
  if (!server.getClientCapabilities()?.elicitation?.form) return undefined;
  return async (question, signal) => {
    // A signal of its own, since the SDK sends a cancellation even after the reply.
    using scope = new AbortScope(signal);
    const options = { signal: scope.signal, relatedRequestId, timeout: NO_DEADLINE_MS };
    const result = await server.elicitInput(formFor(question), options).catch(() => undefined);
    const { choices, reasonFor } = question;
    if (result?.action !== "accept") return result && choices?.includes("no") ? "no" : undefined;
    const { answer, reason } = result.content ?? {};
    if (typeof answer !== "string" || choices?.includes(answer) === false) return undefined;
    return answer === reasonFor && reason ? `${answer} ${reason}` : answer;
  };
}

/** Serves until the input ends. Calls that are still under way then are cancelled, since their client has gone. */
export async function serveMcp(tools: ServedTool[], { input, write, warn, signal: stopped }: Wire): Promise<void> {
  const server = new Server(IDENTITY, {
    capabilities: { tools: {} },
    jsonSchemaValidator: CLIENT_OPTIONS.jsonSchemaValidator,
  });
  const running = new Set<Promise<unknown>>();
  server.onerror = (error): void => warn(`A message of the client's could not be used: ${messageOf(error)}`);
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(({ definition }) => definition) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, requestId, sendNotification }) => {
    const names = tools.map(({ definition }) => definition.name);
    const tool = tools[names.indexOf(params.name)];
    if (!tool)
      throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.${suggestion(params.name, names)}`);
    const { progressToken } = params._meta ?? {};
    let [progress, latest] = [0, "Waiting for the model"];
    function tell(message = latest): void {
      latest = message;
      if (progressToken === undefined) return;
      sendNotification({
        method: "notifications/progress",
        params: { progressToken, progress: ++progress, message },
      }).catch(() => {});
    }
    const heartbeat = setInterval(tell, HEARTBEAT_MS);
    const call = tool
      .call(params.arguments ?? {}, { signal, progress: tell, ask: askThrough(server, requestId) })
      .finally(() => {
        clearInterval(heartbeat);
        running.delete(call);
      });
    running.add(call);
    return call;
  });

  const stdin = Readable.from(input, { objectMode: false });
  const stdout = new Writable({
    decodeStrings: false,
    write: (text, _encoding, done) => done(void write(visible(text))),
  });
  const ended = new Promise<void>((resolve) => {
    stdin.once("close", resolve);
    server.onclose = resolve;
  });
  await server.connect(new StdioServerTransport(stdin, stdout));
  await untilAborted(ended, stopped).finally(async () => {
    // Lets the replies to the last lines go out.
    await Bun.sleep(1);
    await server.close();
    await Promise.allSettled(running);
  });
}
