// Import only types from here at run time: the schemas are for readers of the events, and cost start-up time.
import * as z from "zod/mini";

// `caller` is the plugin that made a call, where the model did not.
const call = { id: z.string(), server: z.string(), tool: z.string(), caller: z.optional(z.string()) };
const delta = { delta: z.string(), step: z.int() };

const change = z.object({
  server: z.string(),
  tool: z.string(),
  // The files, folders or tables that the call names.
  targets: z.array(z.string()),
  // A summary, with secrets masked.
  arguments: z.string(),
  // False where the server does not say whether the tool changes anything.
  isCertain: z.boolean(),
  // Of a statement.
  verb: z.optional(z.string()),
  rows: z.optional(z.int()),
  // Of a file.
  lines: z.optional(z.object({ added: z.int(), removed: z.int() })),
  // Its first lines, with secrets masked.
  diff: z.optional(z.string()),
  // The id for `agent undo`, where that can take back what the call did to files.
  undo: z.optional(z.string()),
  // Why its run cannot be undone whole.
  undoGap: z.optional(z.string()),
});

const source = z.object({
  // `stdin`, a path, or a part of a file, such as a mail's attachment.
  file: z.string(),
  line: z.optional(z.int()),
  page: z.optional(z.int()),
  slide: z.optional(z.int()),
  sheet: z.optional(z.string()),
  time: z.optional(z.string()),
  // Word for word.
  quote: z.string(),
});

export const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("start"), v: z.literal(1), model: z.string(), tools: z.array(z.string()) }),
  // `final` is true when the text is sure to be the answer.
  z.object({ type: z.literal("text"), ...delta, final: z.boolean() }),
  z.object({ type: z.literal("thinking"), ...delta }),
  z.object({ type: z.literal("tool_call"), ...call, arguments: z.record(z.string(), z.unknown()) }),
  z.object({
    type: z.literal("tool_result"),
    ...call,
    // Only where a repair or a hook changed them.
    arguments: z.optional(z.record(z.string(), z.unknown())),
    status: z.enum(["ok", "error", "denied"]),
    // The plugins that have stepped in, in order. One that has `answered` gave a result in the tool's place.
    plugins: z.optional(
      z.array(
        z.object({ name: z.string(), action: z.enum(["denied", "changed-arguments", "changed-result", "answered"]) }),
      ),
    ),
    text: z.string(),
    ms: z.int(),
  }),
  z.object({ type: z.literal("progress"), message: z.string(), done: z.number(), total: z.optional(z.number()) }),
  // What a plugin has published with `ctx.emit`.
  z.object({ type: z.literal("plugin"), plugin: z.string(), name: z.string(), data: z.optional(z.unknown()) }),
  z.object({ type: z.literal("notice"), code: z.string(), message: z.string() }),
  z.object({
    type: z.literal("result"),
    v: z.literal(1),
    status: z.enum(["ok", "error"]),
    exitCode: z.int(),
    error: z.optional(z.object({ code: z.string(), message: z.string() })),
    text: z.string(),
    data: z.optional(z.unknown()),
    // With `--choice`, where the server gives logprobs. From 0 to 1.
    confidence: z.optional(z.number()),
    // With `--dry-run`.
    plan: z.optional(
      z.object({
        tokens: z.int(),
        context: z.int(),
        parts: z.int(),
        tools: z.array(z.string()),
        way: z.optional(z.string()),
        read: z.optional(z.int()),
        seconds: z.optional(z.int()),
        // Where the model is to choose the way: each that it may take.
        ways: z.optional(
          z.array(z.object({ way: z.string(), parts: z.int(), read: z.int(), seconds: z.optional(z.int()) })),
        ),
      }),
    ),
    // Where the input was not sent as it came. The model was given `read` tokens in place of its `tokens`.
    reading: z.optional(
      z.object({
        way: z.string(),
        tokens: z.int(),
        read: z.int(),
        isWhole: z.boolean(),
        // Where a query gave the answer. The cells are as they are printed.
        sql: z.optional(z.string()),
        columns: z.optional(z.array(z.string())),
        rows: z.optional(z.array(z.array(z.nullable(z.string())))),
      }),
    ),
    // Where the answer rests on input or files. It is empty if no passage bears the answer out.
    sources: z.optional(z.array(source)),
    // In a run with tools.
    changes: z.optional(z.array(change)),
    // With `--each`.
    line: z.optional(z.int()),
    input: z.optional(z.unknown()),
    model: z.optional(z.string()),
    steps: z.int(),
    calls: z.object({ ok: z.int(), error: z.int(), denied: z.int() }),
    notices: z.array(z.string()),
    // `cached` is the part of `input` that the server had already read, where it tells.
    usage: z.object({
      input: z.int(),
      output: z.int(),
      requests: z.optional(z.int()),
      cached: z.optional(z.int()),
    }),
    ms: z.int(),
  }),
]);

export type AgentEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends AgentEvent["type"]> = Extract<AgentEvent, { type: Type }>;
export type ResultEvent = EventOf<"result">;
export type CallStatus = EventOf<"tool_result">["status"];
export type Intervention = NonNullable<EventOf<"tool_result">["plugins"]>[number];
export type Change = z.infer<typeof change>;
export type Source = z.infer<typeof source>;
