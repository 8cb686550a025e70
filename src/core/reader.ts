import type { ResultEvent } from "./events.ts";
import type { Input } from "./messages.ts";
import type { Context } from "./plugin.ts";

/** What a prompt needs of its input: a rewritten copy, every item of some kind, a computed figure, an overview, or one fact. */
export type Scope = "rewrite" | "every" | "figure" | "overview" | "fact";

/** A prompt and its material, with the most tokens that the model is to get of that. */
export interface LongInput extends Input {
  maxTokens: number;
}

/** What a reader is given. */
export interface ReadRequest extends LongInput {
  /** With `answer` it may take several rounds, with `excerpt` as few requests as it can, and with `estimate` none. */
  purpose: "answer" | "excerpt" | "estimate";
  /** Missing where the model has not said. */
  scope?: Scope;
  /** `--max-parts`: the most pieces that it may have the model read. */
  maxParts: number;
  /** The input fits, so the reader may give nothing, and the model then gets it whole. */
  mayDecline: boolean;
}

/** Gives the answer for a reply that rests on the input alone, or sends the reply back with a message for the model. */
export type ReplyCheck = (reply: string) => string | { retry: string };

/** What `beforeRead` may give. */
export interface Preparation extends Partial<Pick<Input, "attachments">> {
  /** What the prompt needs, where the plugin knows. The model is then not asked. */
  scope?: Scope;
  /** Where `attachments` hold less than the input: how they were made, and whether they account for all of it. */
  way?: string;
  isWhole?: boolean;
  /** A sentence that follows the prompt, in place of the usual request for brevity, unless the user has set a format for the answer. */
  advice?: string;
  checkReply?: ReplyCheck;
}

/** What the model gets in place of a long input. */
export interface Excerpt {
  text: string;
  /** One sentence for the user, which says how much was read, and how. */
  note: string;
  /** Whether it accounts for all of the input, as a count does and a few passages do not. */
  isWhole?: boolean;
}

/** An excerpt, and what else the reader has found out. */
export interface ReadResult extends Excerpt {
  /** Follows the prompt, to tell the model how to answer from such a text. */
  advice?: string;
  /** How many tokens of the input the model has read in all, where that is more than `text`. */
  tokensRead?: number;
  /** The model's reply to `text`, if the reader has it already. It stands unless tools, a format or thinking need more. */
  draft?: string;
  /** Gives the answer from what code has computed. It is used where the run has no tools and no format. */
  answer?(): Promise<string>;
  /** For a reply that the model has worded itself, so that code can correct its figures. */
  checkReply?: ReplyCheck;
  /** The query that gave `text`, for `result.reading`. */
  query?: Required<Pick<NonNullable<ResultEvent["reading"]>, "sql" | "columns" | "rows">>;
  /** `text` holds only the first rows of the result. */
  isCut?: boolean;
  /** Nothing that was read holds the answer. */
  isUnanswered?: boolean;
}

/** The prompts for which a reader is the best way to read an input. */
export interface Suitability {
  /** Where the input is too long for the context. */
  scopes: Scope[];
  /** Those for which it also beats reading the input whole. */
  evenIfItFits?: Scope[];
}

/** A way to read long input. Its name is a value of `--overflow`. Of two readers that suit, the earlier plugin's wins. */
export interface Reader<State = unknown> {
  name: string;
  /** Whether `--overflow auto` takes it. With true, it takes any input that does not fit, whatever the prompt needs. */
  suits?(input: Input, ctx: Context<State>): boolean | Suitability | Promise<boolean | Suitability>;
  /** Though `--overflow` names the reader, an input that fits and is no longer than this is sent whole. Default 1000. */
  minTokens?: number;
  read(request: ReadRequest, ctx: Context<State>): ReadResult | undefined | Promise<ReadResult | undefined>;
}

/** The values of `--overflow` that the host carries out itself. */
export const HOST_WAYS = ["auto", "pick", "combine", "map", "head", "tail", "fail"] as const;

export const WAYS = [...HOST_WAYS, "search", "fold", "query"] as const;

/** One of `WAYS`, or the name of a plugin's reader. */
export type Way = (typeof WAYS)[number] | (string & {});
