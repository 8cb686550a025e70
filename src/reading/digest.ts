import type { Attachment, Input } from "../core/messages.ts";
import type { RunContext } from "../core/run-context.ts";
import type { Scope } from "../core/task.ts";

/** What code has made of a long input, for the model to answer from. */
export interface Digest {
  attachments: Attachment[];
  /** Says how much was read, and how. */
  note: string;
  /** Follows the prompt, where the model needs telling how to answer from such a text. */
  answerAdvice?: string;
  /** Whether it accounts for every line, as a count does and a few passages do not. */
  isWhole: boolean;
  /** The tokens of the input that went to the model, where that is more than the attachments. */
  read?: number;
  /** The model's reply to it. It stands if no tool, format or thinking wants more. */
  draft?: string;
  /** Gives the answer from a result that code has computed, which no thinking could better. */
  answer?(): Promise<string>;
  /** The same, for a reply that the model has worded by itself. */
  settle?(reply: string): string;
  query?: { sql: string; columns: string[]; rows: (string | null)[][] };
  /** Says how the result rests on a guess. An input that fits is then sent whole. */
  guess?: string;
  /** The attachments hold only the start of the result. */
  isCut?: boolean;
  /** Nothing that was read holds the answer. */
  isUnanswered?: boolean;
}

/** `room` is the most tokens that a digest may take. */
export interface Reduction {
  /** A digest made with as few requests as can be, and none that tries for the answer. */
  excerpt(context: RunContext, input: Input, room: number): Promise<Digest | undefined>;
  read(context: RunContext, input: Input, room: number, scope?: Scope): Promise<Digest>;
}

export const textsOf = ({ attachments }: Input): Attachment[] => attachments.filter(({ text }) => text.trim() !== "");

/** A text of the host's own, which needs no name. */
export const asAttachments = (text: string): Attachment[] => [{ name: "stdin", text }];

export const tokensIn = ({ meter }: RunContext, attachments: Attachment[]): number =>
  attachments.reduce((sum, { text }) => sum + meter.text(text), 0);
