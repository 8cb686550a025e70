import type { JsonObject } from "../base/json.ts";
import type { Mask } from "../base/secrets.ts";
import type { AnswerFormat } from "../schema/answer-format.ts";
import type { TokenMeter } from "./context/tokens.ts";
import type { Conversation } from "./conversation.ts";
import type { CallStatus, Intervention } from "./events.ts";
import type { Attachment } from "./messages.ts";
import type { Middleware, Model, Think } from "./model.ts";
import type { Completion, CompletionRequest, Context, Plugin } from "./plugin.ts";
import type { Excerpt, LongInput, Scope, Way } from "./reader.ts";
import type { Run } from "./run.ts";
import type { Strategy } from "./strategy.ts";
import type { Uses } from "./techniques.ts";
import type { Toolbox } from "./toolbox.ts";
import type { Approvals, CallOptions, Tool, ToolCall, ToolResult } from "./tools.ts";

export interface Settings {
  systemPrompt?: string;
  toolMode: Context["toolMode"];
  maxSteps: number;
  think?: Think;
  /** Who has approved every call that is not denied. A project's word does not lift the user's rules. */
  yes?: "user" | "project";
  /** Those that stand for the project's config. */
  projectPlugins: Set<Plugin>;
  cwd: string;
  answerFormat?: AnswerFormat;
  /** The answer is the first code block. */
  wantsCode?: boolean;
  isChat?: boolean;
  uses: Uses;
  maxTokens?: number;
  overflow: Way;
  maxParts: number;
  maxInput?: string | number;
  converters?: Record<string, string[]>;
  jobs: number;
  /** Say how the input would be read, and ask the model nothing. */
  isDryRun?: boolean;
}

/** What a run is lent. Runs share the servers and plugins, and each may have its own model, tools and settings. */
export interface Runtime {
  model: Model;
  /** What the host does to each request, the outermost first. */
  middleware: Middleware[];
  toolbox: Toolbox;
  /** In the order that their hooks run. */
  plugins: Plugin[];
  settings: Settings;
  /** The most tokens that a request may take. */
  promptLimit: number;
  mask: Mask;
  approvals?: Approvals;
  meter: TokenMeter;
}

/** Stands around a call that has passed every gate. */
export type CallMiddleware = (
  tool: Tool,
  call: ToolCall,
  options: CallOptions,
  next: (options: CallOptions) => Promise<ToolResult>,
) => Promise<ToolResult>;

/** The parts of a plugin's `ctx` that run hooks themselves. They are handed in, which avoids a cycle and loads them late. */
export interface Services {
  callTool(context: RunContext, name: string, args: JsonObject): Promise<ToolResult & { status: CallStatus }>;
  complete(context: RunContext, request: CompletionRequest): Promise<Completion>;
  scopeOf(context: RunContext, prompt: string, attachments?: Attachment[]): Promise<Scope | undefined>;
  read(context: RunContext, input: LongInput, way?: Way): Promise<(Excerpt & { way: string }) | undefined>;
  convert(context: RunContext, file: Blob | string, name: string): Promise<Attachment[] | undefined>;
}

/** Everything that one run works with. */
export interface RunContext extends Runtime {
  run: Run;
  conversation: Conversation;
  strategy: Strategy;
  services: Services;
  /** The plugins whose `ctx.callTool` lies around this work, the innermost last. */
  callers: string[];
  /** The events of its calls reach only the plugins. */
  isQuiet?: boolean;
  /** A call that would need a person is denied, and fails nothing. */
  isOptional?: boolean;
  /** Its calls' results are not cut to fit the context. */
  isWhole?: boolean;
  aroundCall?: CallMiddleware;
  /** What the model writes is not shown as it comes. */
  isMuted?: boolean;
  /** What plugins have done to the call that is under way. */
  interventions?: Intervention[];
  /** Hears whom a plugin's question found. */
  onAsked?(whom: "person" | "nobody"): void;
}
