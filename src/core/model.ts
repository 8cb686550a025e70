import type { Message, ModelCall } from "./messages.ts";
import type { Tool } from "./tools.ts";

export interface ModelRequest {
  messages: Message[];
  tools: Tool[];
  think?: boolean;
}

export interface ModelReply {
  text: string;
  thinking: string;
  calls: ModelCall[];
  /** It ended at the length limit, or at the end of the context. */
  isCut: boolean;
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
}

/** The port that a model fills. */
export interface Model {
  name: string;
  contextSize: number;
  supports: { tools: boolean; thinking: boolean; vision: boolean };
  reply(request: ModelRequest, listener: ReplyListener): Promise<ModelReply>;
}
