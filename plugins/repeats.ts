import { type CallOutcome, callKey, type Plugin, type ToolCall } from "#plugin-api";
import { snakeCase } from "./jobs/tool-kinds.ts";

interface Memory {
  step: number;
  status: CallOutcome["status"];
  hash: number | bigint;
  repeats: number;
  /** For a read: its id, and the length of its result when the model first saw it. */
  read?: { id: string; length?: number };
}

/** By its name, a tool that is called until something else has finished. */
const waits = ({ tool }: ToolCall): boolean =>
  /^(poll|wait|watch)($|[_.-])|^((get|check)[_.-].*|\w+?[_.-])?(status|progress)$/.test(snakeCase(tool)) &&
  !/^(set|update|change|post|report|send)[_.-]/.test(snakeCase(tool));

/**
 * Many servers mark no tool as read-only. A call with no arguments has nothing to write twice, and one that is named
 * for looking most likely pages or polls.
 */
function mayStepOn(call: ToolCall): boolean {
  const looks = /^(next|get|read|list|fetch|receive|scroll)($|[_.-])|[_.-]next($|[_.-])/.test(snakeCase(call.tool));
  return !call.annotations.destructiveHint && (looks || waits(call) || Object.keys(call.arguments).length === 0);
}

/** Whether the call would make a change that an earlier step has just made. */
function wouldRedo(call: ToolCall, memory: Memory | undefined, step: number): boolean {
  if (call.annotations.readOnlyHint === true || memory?.status !== "ok" || memory.step >= step) return false;
  // A call steps on only for as long as its result changes.
  return !mayStepOn(call) || memory.repeats > 0;
}

/** Tells a model that goes in circles from one reply to the next, and then makes it answer. On by default. */
export function repeats(): Plugin<Map<string, Memory>> {
  return {
    name: "repeats",
    order: "last",
    state: () => new Map(),
    onInput: (_input, { state }) => state.clear(),

    // A result that the history has cut may be read again.
    beforeModel({ messages }, { state }) {
      for (const [key, { read }] of state) {
        const { length } =
          messages.findLast((message) => message.role === "tool" && message.callId === read?.id)?.text ?? "";
        if (read && length < (read.length ?? 0)) state.delete(key);
        else if (read) read.length = length;
      }
    },

    beforeToolCall(call, { state, step }) {
      if (!call.caller && wouldRedo(call, state.get(callKey(call)), step))
        return { result: { text: "Not run again: it succeeded.", isError: true } };
    },

    onCallEnd({ status, rawText }, call, { state, step, notice, wrapUp }) {
      if (call.caller) return;
      const [key, hash] = [callKey(call), Bun.hash(rawText)];
      const memory = state.get(key);
      // A call whose result has changed is no repeat: the model may be waiting for that.
      const isInVain = memory?.hash === hash && !(status === "ok" && waits(call));
      if (memory && memory.step < step && (isInVain || wouldRedo(call, memory, step) || status === "denied")) {
        if (++memory.repeats > 1)
          wrapUp("The model kept repeating a call, so it had to answer without tools.", "repeating");
        notice(`The model repeated its call of ${call.tool}, and is told so.`, "call_repeated");
        return "You already made this exact call. Do not repeat it: use its result, or do something else.";
      }
      // After a change, any earlier call may rightly be made again.
      if (status === "ok" && call.annotations.readOnlyHint !== true)
        for (const [earlier, made] of state) if (made.step !== step) state.delete(earlier);
      // A copy that was refused must not hide that the first one ran.
      if (memory?.step !== step || memory.status !== "ok")
        state.set(key, {
          step,
          status,
          hash,
          repeats: 0,
          read: call.annotations.readOnlyHint ? { id: call.id } : undefined,
        });
    },
  };
}
