import { AbortScope, untilAborted } from "../base/abort.ts";
import { AgentError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { withoutCredentials } from "../base/secrets.ts";
import type { Profile } from "../core/profile.ts";
import {
  type CallOptions,
  matchesTool,
  restrictsTool,
  ServerFailure,
  type ServerInfo,
  type ToolDefinition,
  type ToolResult,
  type ToolSource,
} from "../core/tools.ts";
import {
  hasResources,
  listPrompts,
  listResources,
  listTools,
  type Prompt,
  promptReader,
  RESOURCE_TOOLS,
  type Resource,
  useHelperTool,
} from "./catalog.ts";
import { Connection } from "./connection.ts";
import type { Address } from "./http-link.ts";
import { type ProcessOutput, ReplyDropped } from "./link.ts";
import type { Login } from "./oauth/redirect.ts";
import { promptContents, resourceContents, toToolResult } from "./results.ts";
import type { Launch } from "./server-process.ts";
import type { RequestOptions, Session } from "./session.ts";

export type ServerOptions = (Launch | Address) & {
  /** Seconds. */
  startTimeout?: number;
  callTimeout?: number;
  /** Globs. Excluding wins. */
  includeTools?: string[];
  excludeTools?: string[];
  profile?: Profile | false;
};

export interface Surroundings {
  lifetime: AbortSignal;
  notice(code: string, message: string): void;
  login?: Login;
}

const DEFAULT_START_SECONDS = 30;
const DEFAULT_CALL_SECONDS = 120;
/** Progress moves a call's deadline, but not for ever. */
const MAX_CALL_HOURS = 6;

export class McpServer implements ToolSource {
  readonly info: ServerInfo;
  tools: ToolDefinition[] = [];
  isAsleep = false;
  readonly #connection: Connection;
  /** Whom to ask, for each call under way. A server's question does not say which call it is for. */
  readonly #askers = new Set<CallOptions["ask"]>();
  /** The names of the tools that we add for its resources and prompts. */
  #helpers = new Set<string>();
  #isListStale = false;
  #listing: Promise<void> = Promise.resolve();

  constructor(
    name: string,
    private readonly options: ServerOptions,
    protected readonly surroundings: Surroundings,
  ) {
    const { command, args, cwd, url } = options as Partial<Launch & Address>;
    this.info = { name, command, args, cwd, url, profile: options.profile };
    this.#connection = new Connection(options, {
      ...surroundings,
      name,
      onToolsChanged: () => (this.#isListStale = true),
      elicit: async (message, schema) => {
        const [ask] = this.#askers;
        return ask ? (await import("./elicitation.ts")).fillForm(name, message, schema, ask) : { action: "decline" };
      },
    });
  }

  get output(): ProcessOutput {
    return this.#connection.output;
  }

  async start(): Promise<void> {
    try {
      await this.#list();
    } catch (error) {
      this.surroundings.lifetime.throwIfAborted();
      const reason = this.#connection.explain(error);
      void this.close();
      throw new AgentError(
        "server_failed",
        `The server "${this.info.name}" did not start: ${reason}\nTo try it alone: agent tools --server ${this.info.name} --debug`,
      );
    }
  }

  refresh(): Promise<void> {
    // If that fails, the next call will say why.
    if (this.#isListStale) this.#listing = this.#list().catch(() => {});
    return this.#listing;
  }

  async call(tool: string, args: JsonObject, { signal, onSend, progress, ask }: CallOptions): Promise<ToolResult> {
    await untilAborted(this.#revive(tool), signal);
    onSend();
    const seconds = this.options.callTimeout ?? DEFAULT_CALL_SECONDS;
    using whole = new AbortScope(signal);
    whole.abortAfter(
      Math.max(seconds, MAX_CALL_HOURS * 3600),
      () => new Error(`no result within ${MAX_CALL_HOURS} hours.`),
    );
    using deadline = new AbortScope(whole.signal);
    const allow = (time: number): void =>
      deadline.abortAfter(time, () => new Error(`no result within ${seconds} s, so the call was cancelled.`));
    const asker: CallOptions["ask"] = (question) => {
      allow(Infinity);
      return ask(question).finally(() => allow(seconds));
    };
    const options: RequestOptions = {
      signal: deadline.signal,
      onProgress({ progress: done, total, message }) {
        allow(seconds);
        progress(done, total, message);
      },
    };
    allow(seconds);
    this.#askers.add(asker);
    const result = await this.#connection
      .use(deadline.signal, (session) => this.#send(session, tool, args, options))
      .catch((error) => {
        signal.throwIfAborted();
        return this.#resultOrFailure(tool, error, deadline.signal.aborted);
      })
      .finally(() => this.#askers.delete(asker));
    // A server may quote its own key, as in an error. The model would then repeat it, or pass it to another server.
    const { env, headers, oauth } = this.options as Partial<Launch & Address>;
    return { ...result, text: withoutCredentials(result.text, { env, headers, oauth }) };
  }

  resources(): Promise<Resource[]> {
    return this.#promptly(listResources);
  }

  prompts(): Promise<Prompt[]> {
    return this.#promptly(listPrompts);
  }

  /** Gives nothing if the server has no resources at all. */
  readResource(uri: string): Promise<ToolResult | undefined> {
    return this.#promptly(async (session, options) =>
      session.offers("resources")
        ? resourceContents(await session.request("resources/read", { uri }, options))
        : undefined,
    );
  }

  async getPrompt(name: string, args: Record<string, string>): Promise<ToolResult> {
    return promptContents(
      await this.#promptly((session, options) => session.request("prompts/get", { name, arguments: args }, options)),
    );
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #promptly<T>(work: (session: Session, options: RequestOptions) => Promise<T>): Promise<T> {
    const seconds = this.options.startTimeout ?? DEFAULT_START_SECONDS;
    using deadline = new AbortScope(this.surroundings.lifetime);
    deadline.abortAfter(seconds, () => new Error(`no answer within ${seconds} s. Its startTimeout allows more.`));
    return await this.#connection.use(deadline.signal, (session) => work(session, { signal: deadline.signal }));
  }

  async #list(): Promise<void> {
    const { name: server } = this.info;
    const { includeTools, excludeTools = [] } = this.options;
    const skip = (what: string): void =>
      this.surroundings.notice("tool_skipped", `The server "${server}" lists ${what}, which is skipped.`);
    const all = await this.#promptly(async (session, options) => {
      this.#isListStale = false;
      Object.assign(this.info, { ownName: session.ownName, instructions: session.instructions || undefined });
      const [own, withResources, prompts] = await Promise.all([
        listTools(session, skip, options),
        hasResources(session, options),
        promptReader(session, options),
      ]);
      const helpers = [...(withResources ? RESOURCE_TOOLS : []), ...prompts];
      this.#helpers = new Set(helpers.flatMap(({ name }) => (own.some((tool) => tool.name === name) ? [] : name)));
      return [...own, ...helpers.filter(({ name }) => this.#helpers.has(name))];
    });
    const tools = all.filter(
      ({ name: tool }) =>
        (includeTools?.some((glob) => matchesTool(glob, { server, tool })) ?? true) &&
        !excludeTools.some((glob) => restrictsTool(glob, { server, tool })),
    );
    if (!Bun.deepEquals(tools, this.tools)) this.tools = tools;
  }

  async #send(session: Session, tool: string, args: JsonObject, options: RequestOptions): Promise<ToolResult> {
    if (this.#helpers.has(tool)) return useHelperTool(session, tool, args, options);
    return toToolResult(await session.request("tools/call", { name: tool, arguments: args }, options));
  }

  /** Starts a server again that has died since the last call. */
  async #revive(tool: string): Promise<void> {
    await this.#promptly(async () => {}).catch((error) => {
      const reason = `${this.#connection.explain(error)}\nThe call of ${tool} was not sent.`;
      throw new ServerFailure(`The server "${this.info.name}" has ended, and did not start again: ${reason}`, "unsent");
    });
  }

  /** What the server answered is the tool's result. Anything else is thrown. */
  #resultOrFailure(tool: string, error: unknown, isLate: boolean): ToolResult {
    const { code, message } = error as { code?: unknown; message: string };
    const isUnsent = this.#connection.wasUnread(error);
    // The protocol's own form of an error, as opposed to a lost connection.
    const isAnswer =
      typeof code === "number" && message.startsWith("MCP error") && !message.endsWith("Connection closed");
    if (isAnswer && !isUnsent) return { text: message.replace(/^(MCP error -?\d+: )+/, ""), isError: true };

    const failed = `The server "${this.info.name}" failed: ${this.#connection.explain(error)}`;
    if (isUnsent) throw new ServerFailure(`${failed}\nThe call of ${tool} did not run.`, "unsent");
    const mayHaveWritten = this.tools.find(({ name }) => name === tool)?.annotations?.readOnlyHint !== true;
    const warning = `\nThe call of ${tool} may or may not have taken effect. Check before you make it again.`;
    const text = failed + (mayHaveWritten ? warning : "");
    if (error instanceof ReplyDropped) return { text, isError: true };
    throw new ServerFailure(text, isLate ? "late" : "lost");
  }
}
