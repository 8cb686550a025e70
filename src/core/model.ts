import { AgentError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { Message, WrittenCall } from "./messages.ts";
import type { Tool } from "./tools.ts";

export const THINK_LEVELS = ["low", "medium", "high", "max"] as const;

export type Think = boolean | (typeof THINK_LEVELS)[number];

export interface ModelRequest {
  messages: Message[];
  tools: Tool[];
  think?: Think;
  /** A schema that the reply is held to. Beside it, `tools` are only shown, since it forbids their calls. */
  format?: JsonObject;
  /** @internal The asker has told the model of `format`, and deals with a reply that does not fit it. */
  checksForm?: boolean;
  /** @internal The reply is data, though no `format` holds it, and is decoded like a form. */
  isExact?: boolean;
  /** @internal What the loop asks for: valid calls after a malformed one, or a call of one of some tools. */
  decoding?: "constrained" | { mustCall: Tool[] };
  /** @internal The tools go in the prompt, and the reply is held to their valid calls. */
  usesGrammar?: boolean;
  maxTokens?: number;
  /** @internal Asks for the probability of each token, and of this many candidates for its place. */
  logprobs?: number;
  /** @internal How often another answer to this has been asked for. */
  attempt?: number;
  /** The host or a plugin asks for itself, outside the conversation. */
  isAside?: boolean;
  /** @internal The asker parses the text itself, so no call is looked for in it. */
  isVerbatim?: boolean;
  /** @internal Nothing is wanted after the first code block. */
  endsWithBlock?: boolean;
  /** @internal Nothing more is wanted once the model explains a tool in place of calling it. */
  endsAtNarration?: boolean;
  /** @internal Whether a name stands for a tool, offered or not. */
  isTool?(name: string): boolean;
  /** @internal Whether the call would only repeat an earlier one. */
  isRepeat?(call: WrittenCall): boolean;
  /** @internal Whether a call that is only written out is for making. It may ask the model. */
  wantsCall?(): Promise<boolean>;
  listener: ReplyListener;
}

export interface ModelReply {
  text: string;
  thinking: string;
  calls: WrittenCall[];
  /** It ended at the length limit, or at the end of the context. */
  isCut: boolean;
  /** @internal It speaks of a tool and calls none. Once the host has hung up on it, it cannot stand as the answer. */
  narration?: "whole" | "broken-off";
  /** @internal The model did not make its calls of its own accord, in its own format. */
  isSecondTry?: boolean;
  /** @internal Why the job is not done, should this reply stand as the answer. */
  shortfall?: string;
  /** @internal Only when asked for, and where the engine tells. */
  tokens?: WeighedToken[];
}

/** @internal */
export interface WeighedToken {
  token: string;
  probability: number;
  /** The likeliest others in its place, whether or not a grammar allows them. */
  alternatives: { token: string; probability: number }[];
}

export interface Usage {
  input: number;
  /** Of those, the ones that the server had cached, where it tells. */
  cached?: number;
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

export const replyWith = (part?: Partial<ModelReply>): ModelReply => ({
  text: "",
  thinking: "",
  calls: [],
  isCut: false,
  ...part,
});

export const muted = (listener: ReplyListener): ReplyListener => ({ ...listener, text() {}, thinking() {} });

/** The same request, with its text going elsewhere. */
export const withTextTo = (request: ModelRequest, text: ReplyListener["text"]): ModelRequest => ({
  ...request,
  listener: { ...request.listener, text },
});

export const silentListener = (signal: AbortSignal): ReplyListener => ({
  signal,
  text() {},
  thinking() {},
  usage() {},
  notice() {},
  retry() {},
});

export type Send = (request: ModelRequest) => Promise<ModelReply>;
export type Middleware = (request: ModelRequest, next: Send) => Promise<ModelReply>;

/** The first of the list is the outermost. */
export const compose = (list: Middleware[], send: Send): Send =>
  list.reduceRight<Send>((next, middleware) => (request) => middleware(request, next), send);

/** What a model, its template or its server does that the host must allow for. */
export interface Traits {
  /** It cannot be told not to think. */
  alwaysThinks?: boolean;
  /** Its server holds it to a form only if it thinks first. */
  formNeedsThinking?: boolean;
  /** Its server tells no probabilities in a request with tools. */
  toolsHideLogprobs?: boolean;
  /** Told not to think, it may still do so in its text, and end that with a bare closing tag. */
  mayThinkInText?: boolean;
  /** It goes on well from a result only if a message of the user's follows that. */
  needsFollowUp?: boolean;
  /** Its template prints each tool as a Go struct, and not as JSON. */
  garblesTools?: boolean;
  /** Its template leaves out the calls of a message that also has text. */
  textHidesCalls?: boolean;
  /** Its server may cut a request that is too long, in place of refusing it. */
  mayCut?: boolean;
}

export const willThink = ({ supports, traits }: Model, think?: Think): boolean =>
  supports.thinking && (think !== false || traits?.alwaysThinks === true);

const SMALL_PARAMETERS = 5e9;

/** Whether the model is known to have fewer than five billion parameters. */
export const isSmall = ({ parameters = Infinity }: { parameters?: number }): boolean => parameters < SMALL_PARAMETERS;

/** What a model is wanted for. */
export interface Purpose {
  think?: Think;
  hasTools?: boolean;
  isChat?: boolean;
}

/** Unless the user says otherwise, a model is left to think only in a chat. On some models a switch loses the cached prompt. */
export const thinkFor = ({ think, isChat }: Purpose): Think | undefined => think ?? (isChat ? undefined : false);

/** The port that a model fills. */
export interface Model {
  name: string;
  contextSize: number;
  /** The number of its weights, where the server tells. */
  parameters?: number;
  supports: { tools: boolean; thinking: boolean; vision: boolean };
  traits?: Traits;
  /** What its server puts first where a request has no system prompt. */
  system?: string;
  /** Tokens a second, as earlier runs have measured them. Only a dry run looks them up. */
  speed?: { reads: number; writes: number };
  reply: Send;
  /** Has the server load it while stdin is read and servers start. If that fails, the first reply says why. */
  preload?(signal: AbortSignal): void;
}

/** The model began a call that could not be parsed. Asking again may well work. */
export class UnreadableCall extends AgentError {
  constructor(readonly reason: string) {
    super("model_failed", `The model's tool call could not be read: ${reason}\nTry again, or try --tool-mode prompt.`);
  }
}

/** The server ended a reply that had become one token, over and over. */
export class Repeating extends AgentError {
  constructor() {
    super(
      "model_failed",
      "The model wrote one token over and over, until Ollama ended its reply.\nThe same command would do the same. Reword the prompt, or add --temperature 0.7.",
    );
  }
}

/** The model's server is down or behind a dead proxy, which may pass. The code has Ollama's name for any server. */
export const isUnreachable = ({ code }: { code: string }): boolean => code === "ollama_unreachable";

/** No request can succeed until the user has acted. */
export const isUnavailable = (error: { code: string }): boolean =>
  isUnreachable(error) || error.code === "ollama_unauthorized" || error.code === "model_missing";
