import * as z from "zod/mini";
import { eventSchema } from "../../core/events.ts";

const id = z.union([z.string(), z.int()]);
const words = z.array(z.string().check(z.minLength(1)));

const attachment = z.strictObject({
  name: z.string(),
  text: z.string(),
  images: z.optional(z.array(z.strictObject({ data: z.base64(), mimeType: z.string() }))),
});

/** All that a caller can set. None of it widens the tools, the folders or the rules. */
export const orderSchema = z.strictObject({
  prompt: z.optional(z.string()),
  // The material, as stdin would be.
  input: z.optional(z.string()),
  attachments: z.optional(z.array(attachment)),
  model: z.optional(z.string().check(z.minLength(1))),
  // Never a file's name.
  systemPrompt: z.optional(z.string()),
  session: z.optional(z.string()),
  script: z.optional(z.string()),
  parameters: z.optional(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))),
  // Never a file's name.
  schema: z.optional(z.record(z.string(), z.unknown())),
  choice: z.optional(words.check(z.minLength(1))),
  tools: z.optional(words),
});

export const MESSAGES = {
  prompt: z.extend(orderSchema, { type: z.optional(z.literal("prompt")), id }),
  // `question` is its number. With it, a late answer cannot land on the next question.
  answer: z.strictObject({ type: z.literal("answer"), id, answer: z.string(), question: z.optional(z.int()) }),
  cancel: z.strictObject({ type: z.literal("cancel"), id }),
};

const question = z.object({
  type: z.literal("question"),
  request: id,
  question: z.int(),
  message: z.string(),
  choices: z.optional(z.array(z.string())),
  reasonFor: z.optional(z.string()),
  call: z.optional(
    z.object({
      server: z.string(),
      tool: z.string(),
      arguments: z.record(z.string(), z.unknown()),
      preview: z.optional(z.string()),
      lines: z.optional(z.object({ added: z.int(), removed: z.int() })),
    }),
  ),
});

// For a line that changed nothing. A prompt with a usable id gets a `result` instead.
const error = z.object({
  type: z.literal("error"),
  request: z.optional(id),
  line: z.optional(z.int()),
  code: z.string(),
  message: z.string(),
});

/** Any line of `agent serve --json`, in either direction. */
export const serveSchema = (): z.ZodMiniType =>
  z.union([
    z.union(Object.values(MESSAGES)).register(z.globalRegistry, { id: "in" }),
    z
      .union([...eventSchema.def.options.map((event) => z.extend(event, { request: id })), question, error])
      .register(z.globalRegistry, { id: "out" }),
  ]);

export type Id = z.infer<typeof id>;
export type Order = z.infer<typeof orderSchema>;
export type OwnEvent = z.infer<typeof question> | z.infer<typeof error>;
