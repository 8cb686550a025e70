import { untilAborted } from "../../base/abort.ts";
import { AgentError, messageOf } from "../../base/errors.ts";
import { TooLong } from "../../core/context/too-long.ts";
import {
  type ModelReply,
  type ModelRequest,
  Repeating,
  type ReplyListener,
  replyWith,
  type Send,
  UnreadableCall,
} from "../../core/model.ts";
import type { Run } from "../../core/run.ts";
import { type CallOptions, ServerFailure, type ToolCall, type ToolResult } from "../../core/tools.ts";
import type { Answered, Asked, Entry, Failure, Notice } from "./format.ts";
import { sentPart } from "./format.ts";

function failureOf(error: unknown, { signal }: Run): Failure {
  const { code, message } = error instanceof AgentError ? error : new AgentError("internal", messageOf(error));
  return {
    code,
    message,
    isStop: signal.aborted || undefined,
    tooLong: error instanceof TooLong ? { tokens: error.tokens } : undefined,
    unreadable: error instanceof UnreadableCall ? error.reason : undefined,
    isRepeating: error instanceof Repeating || undefined,
    fate: error instanceof ServerFailure ? error.fate : undefined,
  };
}

/** One run's lines. */
export class Track {
  /** The servers of the calls under way. */
  readonly busy: string[] = [];
  #count = 0;

  constructor(readonly write: (entry: Entry) => void) {}

  /** Writes what is asked before the work, and what came of it after. */
  async exchange<T>(run: Run, asked: object, answered: Omit<Answered, "n">, work: () => Promise<T>): Promise<T> {
    const n = ++this.#count;
    this.write({ ...asked, n } as Asked);
    try {
      return await untilAborted(work(), run.signal);
    } catch (error) {
      answered.failure = failureOf(error, run);
      throw error;
    } finally {
      this.write({ ...answered, n });
    }
  }
}

export function recordReply(track: Track, run: Run, request: ModelRequest, next: Send): Promise<ModelReply> {
  const { listener } = request;
  // What has streamed stays in the record if the reply breaks off.
  const reply = replyWith();
  const [chunks, notices]: [number[], Notice[]] = [[], []];
  const answered: Omit<Answered, "n"> = { type: "reply", reply, chunks, notices };
  const hear = (kind: "text" | "thinking") => (delta: string) => {
    if (delta) chunks.push(kind === "text" ? delta.length : -delta.length);
    reply[kind] += delta;
    listener[kind](delta);
  };
  const overheard: ReplyListener = {
    ...listener,
    text: hear("text"),
    thinking: hear("thinking"),
    usage(usage) {
      answered.usage = usage;
      listener.usage(usage);
    },
    notice(...notice) {
      notices.push(notice);
      listener.notice(...notice);
    },
  };
  const isNested = (request.isAside && track.busy.length > 0) || undefined;
  return track.exchange(run, { type: "request", request: sentPart(request), isNested }, answered, async () =>
    Object.assign(reply, await next({ ...request, listener: overheard })),
  );
}

export function recordResult(
  track: Track,
  run: Run,
  call: ToolCall,
  options: CallOptions,
  next: (options: CallOptions) => Promise<ToolResult>,
): Promise<ToolResult> {
  const { server, tool, arguments: args, caller = "" } = call;
  const answered: Omit<Answered, "n"> = { type: "result" };
  const progress: CallOptions["progress"] = (...said) => {
    answered.progress = [...(answered.progress ?? []), said];
    options.progress(...said);
  };
  const asked = {
    type: "call",
    call: { server, tool, arguments: args },
    isNested: track.busy.includes(caller) || undefined,
  };
  return track.exchange(run, asked, answered, async () => {
    track.busy.push(server);
    answered.result = await next({ ...options, progress }).finally(() =>
      track.busy.splice(track.busy.indexOf(server), 1),
    );
    return answered.result;
  });
}
