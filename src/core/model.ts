import { AgentError } from "./errors.ts";
import type { JsonObject } from "./json.ts";
import type { Message, ModelCall } from "./messages.ts";
import type { Tool } from "./tools.ts";

export interface ModelRequest {
  messages: Message[];
  tools: Tool[];
  think?: boolean;
  /** A schema that the reply is held to. Never together with tools, since it would forbid their calls. */
  format?: JsonObject;
  /** Hold the reply to valid calls: any, or at least one of some tools. */
  decoding?: "constrained" | { mustCall: Tool[] };
  maxTokens?: number;
  /** Asks for the odds of the first token, and of this many of its rivals. */
  rivals?: number;
  /** Whether a name stands for a tool, offered or not. */
  isTool?(name: string): boolean;
}

export interface ModelReply {
  text: string;
  thinking: string;
  calls: ModelCall[];
  /** It ended at the length limit, or at the end of the context. */
  isCut: boolean;
  /** Only when asked for, and where the engine tells. */
  firstToken?: { odds: number; rivals: { token: string; odds: number }[] };
}

export interface Usage {
  input: number;
  output: number;
}

/** Hears a reply while it is made. */
export interface ReplyListener {
  signal: AbortSignal;
  text(delta: string): void;
  thinking(delta: string): void;
  usage(usage: Usage): void;
  notice(code: string, message: string): void;
  /** Starts a new step, and says why if something went wrong. */
  retry(code?: string, message?: string): void;
}

export const muted = (listener: ReplyListener): ReplyListener => ({ ...listener, text() {}, thinking() {} });

/** The port that a model fills. */
export interface Model {
  name: string;
  contextSize: number;
  supports: { tools: boolean; thinking: boolean; vision: boolean };
  reply(request: ModelRequest, listener: ReplyListener): Promise<ModelReply>;
}

/** The model began a call that could not be parsed. Asking again may well work. */
export class UnreadableCall extends AgentError {
  constructor(readonly reason: string) {
    super("model_failed", `The model's tool call could not be read: ${reason}\nTry again, or try --tool-mode prompt.`);
  }
}

/** The request does not fit the context. */
export class TooLong extends AgentError {
  constructor(
    contextSize: number,
    /** Where it is known. */
    readonly tokens?: number,
  ) {
    const size = tokens ? `, about ${tokens} tokens,` : "";
    super(
      "context_full",
      `The request${size} does not fit the context of ${contextSize}. Raise --num-ctx, or send less.`,
    );
  }
}
