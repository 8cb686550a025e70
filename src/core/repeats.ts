import type { CallStatus } from "./events.ts";
import { canonicalJson } from "./json.ts";
import type { ToolCall } from "./tools.ts";

interface Memory {
  step: number;
  status: CallStatus;
  hash: number | bigint;
  repeats: number;
}

export const REPEAT_WARNING =
  "You already made this exact call. Do not repeat it: use its result, or do something else.";

const keyOf = ({ server, tool, arguments: args }: ToolCall): string => canonicalJson([server, tool, args]);

/** Notices a model that goes in circles. The same call twice in one reply is taken as meant. */
export class Repeats {
  /** It has been told, and has repeated itself again. */
  isStuck = false;
  #memories = new Map<string, Memory>();

  /** Whether the call would make a change that an earlier step has just made. */
  wouldRedo(call: ToolCall, step: number): boolean {
    const memory = this.#memories.get(keyOf(call));
    return call.annotations.readOnlyHint !== true && memory?.status === "ok" && memory.step < step;
  }

  /** Gives whether the call was a repeat. One whose result has changed is not: the model may be waiting for that. */
  record(call: ToolCall, step: number, status: CallStatus, text: string): boolean {
    const key = keyOf(call);
    const hash = Bun.hash(text);
    const memory = this.#memories.get(key);
    if (memory && memory.step < step && (memory.hash === hash || this.wouldRedo(call, step) || status === "denied")) {
      this.isStuck ||= ++memory.repeats > 1;
      return true;
    }
    // After a change, any earlier call may rightly be made again.
    if (status === "ok" && call.annotations.readOnlyHint !== true) {
      this.#memories = new Map([...this.#memories].filter(([, earlier]) => earlier.step === step));
    }
    this.#memories.set(key, { step, status, hash, repeats: 0 });
    return false;
  }
}
