import { AgentError } from "../../base/errors.ts";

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

const MAX_REFUSALS = 3;

/** The one way on from `TooLong`: tries again for as long as `makeRoom` finds something to give up. */
export async function retryTooLong<T>(attempt: (refusals: number) => Promise<T>, makeRoom: () => boolean): Promise<T> {
  for (let refusals = 0; ; refusals++) {
    try {
      return await attempt(refusals);
    } catch (error) {
      if (!(error instanceof TooLong) || refusals === MAX_REFUSALS || !makeRoom()) throw error;
    }
  }
}
