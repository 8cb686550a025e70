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

export const keyOf = ({ server, tool, arguments: args }: ToolCall): string => canonicalJson([server, tool, args]);

const wordsOf = (name: string): string => name.replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2").toLowerCase();

/** By its name, a tool that is called until something else has finished. */
const waits = ({ tool }: ToolCall): boolean =>
  /^(poll|wait|watch)($|[_.-])|^((get|check)[_.-].*|\w+?[_.-])?(status|progress)$/.test(wordsOf(tool)) &&
  !/^(set|update|change|post|report|send)[_.-]/.test(wordsOf(tool));

/**
 * Many servers mark no tool as read-only. A call with no arguments has nothing to write twice, and one that is named
 * for looking most likely pages or polls.
 */
function mayStepOn(call: ToolCall): boolean {
  const looks = /^(next|get|read|list|fetch|receive|scroll)($|[_.-])|[_.-]next($|[_.-])/.test(wordsOf(call.tool));
  return !call.annotations.destructiveHint && (looks || waits(call) || Object.keys(call.arguments).length === 0);
}

/** Notices a model that goes in circles from one reply to the next. */
export class Repeats {
  /** It has been told, and has repeated itself again. */
  isStuck = false;
  #memories = new Map<string, Memory>();

  /** Whether the call would make a change that an earlier step has just made. */
  wouldRedo(call: ToolCall, step: number): boolean {
    const memory = this.#memories.get(keyOf(call));
    if (call.annotations.readOnlyHint === true || memory?.status !== "ok" || memory.step >= step) return false;
    // A call steps on only for as long as its result changes.
    return !mayStepOn(call) || memory.repeats > 0;
  }

  /** Gives whether the call was a repeat. One whose result has changed is not: the model may be waiting for that. */
  record(call: ToolCall, step: number, status: CallStatus, text: string): boolean {
    const key = keyOf(call);
    const hash = Bun.hash(text);
    const memory = this.#memories.get(key);
    const isInVain = memory?.hash === hash && !(status === "ok" && waits(call));
    if (memory && memory.step < step && (isInVain || this.wouldRedo(call, step) || status === "denied")) {
      this.isStuck ||= ++memory.repeats > 1;
      return true;
    }
    // After a change, any earlier call may rightly be made again.
    if (status === "ok" && call.annotations.readOnlyHint !== true) {
      this.#memories = new Map([...this.#memories].filter(([, earlier]) => earlier.step === step));
    }
    // A copy that was refused must not hide that the first one ran.
    if (memory?.step !== step || memory.status !== "ok") this.#memories.set(key, { step, status, hash, repeats: 0 });
    return false;
  }
}
