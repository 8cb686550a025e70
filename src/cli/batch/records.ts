import { pipeline } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import type { Config } from "../../config/schema.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { checkedText, type SizeLimit } from "../input/text.ts";

export interface BatchRecord {
  /** From 1. */
  line: number;
  /** As the result's `input` shows it. */
  input: unknown;
  /** As the model is shown it. Empty for a blank record. */
  text: string;
  /** What `{{field}}` can take. */
  fields: JsonObject;
  /** Why it cannot be run. */
  fault?: string;
}

export interface RecordFormat {
  kind: NonNullable<Config["input"]>;
  separator: "\n" | "\0";
  limit: SizeLimit;
  /** The fields that the prompt takes. */
  wanted: string[];
}

/** A streaming TextDecoder that heeds a BOM, as `Blob.text()` does. */
const decoded = (bytes: AsyncIterable<Uint8Array>): AsyncIterable<string> =>
  pipeline(bytes, new DecodeStream({ defaultEncoding: "utf-8", maxBytes: 2 }), () => {});

async function* splitAt(texts: AsyncIterable<string>, { separator, limit }: RecordFormat): AsyncGenerator<string> {
  let pending = "";
  for await (const text of texts) {
    if (separator !== "\0" && text.includes("\0")) checkedText(text, "stdin", () => {});
    const [first, ...rest] = text.split(separator);
    pending += first;
    for (const next of rest) {
      if (Buffer.byteLength(pending) > limit.bytes) break;
      yield pending.replace(/\r$/, "");
      pending = next;
    }
    if (pending.length * 3 > limit.bytes && Buffer.byteLength(pending) > limit.bytes)
      throw limit.exceededBy("One record");
  }
  if (pending !== "") yield pending.replace(/\r$/, "");
}

function fromJsonLine(line: number, text: string): BatchRecord {
  try {
    const input: unknown = JSON.parse(text);
    return { line, input, text, fields: isObject(input) ? input : { line: input } };
  } catch (error) {
    return { line, input: text, text, fields: {}, fault: `It is not JSON: ${messageOf(error)}` };
  }
}

export async function* readRecords(
  bytes: AsyncIterable<Uint8Array>,
  format: RecordFormat,
): AsyncGenerator<BatchRecord> {
  const { kind, wanted } = format;
  if (kind === "csv") return yield* (await import("./csv.ts")).readRows(splitAt(decoded(bytes), format), format);
  const field = kind === "files" ? "path" : "line";
  const unknown = wanted.find((name) => name !== field);
  if (unknown && kind !== "jsonl") {
    throw new AgentError(
      "usage",
      `With --input ${kind} the one field is {{${field}}}. For {{${unknown}}}, use --input csv or jsonl.`,
    );
  }
  let line = 0;
  for await (const input of splitAt(decoded(bytes), format)) {
    line++;
    const text = input.trim() ? input : "";
    yield kind === "jsonl" && text ? fromJsonLine(line, text) : { line, input, text, fields: { [field]: input } };
  }
}
