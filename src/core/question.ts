export interface Question {
  message: string;
  /** The answer is one of these. Without them it is any line. */
  choices?: string[];
  /** The choice that may be followed by a space and a reason. */
  reasonFor?: string;
  /** The call that an approval is about, as it would run, for a program that answers. */
  call?: {
    server: string;
    tool: string;
    arguments: Record<string, unknown>;
    /** What it would change, such as a diff. */
    preview?: string;
    lines?: { added: number; removed: number };
  };
}

/** Gives the answer, or undefined when nobody is there to ask. */
export type Ask = (question: Question, signal: AbortSignal) => string | undefined | Promise<string | undefined>;
