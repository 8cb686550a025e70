// Our own MCP server. It knows the protocol, and nothing of what its tools do.
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { untilAborted } from "../../base/abort.ts";
import { messageOf } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { jsonLine } from "../../base/text.ts";
import { sdkFor } from "../sdk/index.ts";
import type { ServedTool } from "./calls.ts";

export type Serve = (
  tools: ServedTool[],
  transport: Transport,
  onError: (error: Error) => void,
) => Promise<{ close(): Promise<void> }>;

export interface Wire {
  lines(onTooLong: (error: Error) => void): AsyncIterable<string>;
  write(text: string): void;
  warn(message: string): void;
  signal: AbortSignal;
}

const [PARSE_ERROR, INVALID_REQUEST] = [-32700, -32600];

/** The SDK's own reader drops a line that it cannot use, and its sender then waits for ever. */
async function* messagesOn({ lines, write, warn }: Wire): AsyncGenerator<JSONRPCMessage> {
  function refuse(code: number, message: string, id: unknown = null): void {
    warn(`A message of the client's could not be used: ${message}`);
    write(jsonLine({ jsonrpc: "2.0", id, error: { code, message } }));
  }
  const { isMessage } = await sdkFor().client();
  const tooLong = (error: Error): void => refuse(INVALID_REQUEST, error.message);
  for await (const line of lines(tooLong)) {
    let given: unknown;
    try {
      if (!line.trim()) continue;
      given = JSON.parse(line);
    } catch (error) {
      refuse(PARSE_ERROR, messageOf(error));
      continue;
    }
    // Go and Java write a field that is not set as null.
    if (isObject(given) && given.params === null) delete given.params;
    if (isMessage(given)) yield given;
    else refuse(INVALID_REQUEST, "It is no JSON-RPC message.", Object(given).method && Object(given).id);
  }
}

/** From 2026-07-28 there is no handshake, and each request names its revision. */
const isModern = (message: JSONRPCMessage): boolean =>
  "method" in message &&
  (message.method === "server/discover" || "io.modelcontextprotocol/protocolVersion" in (message.params?._meta ?? {}));

/** Serves until the input ends. Calls that are still under way then are cancelled, since their client has gone. */
export async function serveMcp(given: ServedTool[], wire: Wire): Promise<void> {
  const running = new Set<Promise<unknown>>();
  const tools = given.map(
    (tool): ServedTool => ({
      ...tool,
      call(...args) {
        const call = tool.call(...args).finally(() => running.delete(call));
        running.add(call);
        return call;
      },
    }),
  );
  const transport: Transport = {
    async start() {},
    send: async (message) => wire.write(jsonLine(message)),
    close: async () => transport.onclose?.(),
  };
  const onError = (error: Error): void => wire.warn(`A message of the client's could not be used: ${messageOf(error)}`);
  let server: Awaited<ReturnType<Serve>> | undefined;
  async function read(): Promise<void> {
    for await (const message of messagesOn(wire)) {
      server ??= await (await sdkFor(isModern(message)).server()).serve(tools, transport, onError);
      transport.onmessage?.(message);
    }
  }
  await untilAborted(read(), wire.signal).finally(async () => {
    // Lets the replies to the last lines go out.
    await Bun.sleep(1);
    await server?.close();
    await Promise.allSettled(running);
  });
}
