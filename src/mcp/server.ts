import { AbortScope, untilAborted } from "../core/abort.ts";
import { AgentError } from "../core/errors.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import type { ServerInfo, ToolDefinition, ToolResult, ToolSource } from "../core/tools.ts";
import type { Address } from "./http-link.ts";
import type { Link } from "./link.ts";
import { toToolResult } from "./results.ts";
import type { Launch } from "./server-process.ts";
import type { Session } from "./session.ts";
import { StdioLink } from "./stdio-link.ts";

export type ServerOptions = (Launch | Address) & {
  /** Seconds. */
  startTimeout?: number;
  callTimeout?: number;
};

const DEFAULT_START_SECONDS = 30;
const DEFAULT_CALL_SECONDS = 120;

export class McpServer implements ToolSource {
  readonly info: ServerInfo;
  tools: ToolDefinition[] = [];
  #link?: Link;
  #session?: Session;

  constructor(
    name: string,
    private readonly options: ServerOptions,
  ) {
    const { command, args, cwd, url } = options as Partial<Launch & Address>;
    this.info = { name, command, args, cwd, url };
  }

  async start(signal: AbortSignal): Promise<void> {
    const { options } = this;
    const link = "url" in options ? new (await import("./http-link.ts")).HttpLink(options) : new StdioLink(options);
    signal.throwIfAborted();
    this.#link = link;
    const seconds = options.startTimeout ?? DEFAULT_START_SECONDS;
    using deadline = new AbortScope(signal);
    deadline.abortAfter(seconds, () => new Error(`no answer within ${seconds} s. Its startTimeout allows more.`));
    try {
      const session = await untilAborted(link.connect(), deadline.signal);
      const listed = session.offers("tools") ? session.list("tools/list", "tools") : [];
      this.tools = (await untilAborted(listed, deadline.signal)).flatMap(toDefinition);
      this.#session = session;
    } catch (error) {
      signal.throwIfAborted();
      const reason = link.explain(error);
      void link.close();
      throw new AgentError("server_failed", `The server "${this.info.name}" did not start: ${reason}`);
    }
  }

  async call(tool: string, args: JsonObject, signal: AbortSignal): Promise<ToolResult> {
    const seconds = this.options.callTimeout ?? DEFAULT_CALL_SECONDS;
    using deadline = new AbortScope(signal);
    deadline.abortAfter(seconds, () => new Error(`no result within ${seconds} s, so the call was cancelled.`));
    try {
      const session = this.#session as Session;
      return toToolResult(
        await session.request("tools/call", { name: tool, arguments: args }, { signal: deadline.signal }),
      );
    } catch (error) {
      const reason = this.#link?.explain(deadline.signal.reason ?? error);
      return { text: `The server "${this.info.name}" failed: ${reason}`, isError: true };
    }
  }

  async close(): Promise<void> {
    await this.#link?.close();
  }
}

function toDefinition({ name, description, inputSchema, annotations }: JsonObject): ToolDefinition[] {
  if (typeof name !== "string") return [];
  return [
    {
      name,
      description: typeof description === "string" ? description : "",
      inputSchema: isObject(inputSchema) ? inputSchema : { type: "object" },
      annotations: isObject(annotations) ? annotations : {},
    },
  ];
}
