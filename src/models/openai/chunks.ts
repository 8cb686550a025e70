import { createParser } from "eventsource-parser";
import { isObject, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { wholeLines } from "../../system/net.ts";
import { errorIn } from "../http.ts";
import type { fromLogprob } from "../wire.ts";
import type { CallPiece } from "./wire.ts";

/** Mistral's models give their content as a list of parts, of which some are thinking. */
type Content = string | null | { text?: string; thinking?: Content }[];

interface Delta {
  content?: Content;
  reasoning_content?: string | null;
  reasoning?: string | null;
  tool_calls?: CallPiece[] | null;
}

export interface Chunk {
  choices?: {
    delta?: Delta;
    /** In place of `delta`, from a server that does not stream. */
    message?: Delta;
    finish_reason?: string | null;
    logprobs?: { content?: Parameters<typeof fromLogprob>[0][] } | null;
  }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number } | null;
  } | null;
}

const textIn = (content: Content = ""): string =>
  Array.isArray(content) ? content.map(({ text = "" }) => text).join("") : (content ?? "");

export function textsOf(delta?: Delta | null): [text: string, thinking: string] {
  const { content, reasoning_content: named, reasoning } = delta ?? {};
  const inParts = Array.isArray(content) ? content.map(({ thinking }) => textIn(thinking)).join("") : "";
  return [textIn(content), named ?? reasoning ?? inParts];
}

/** An error is one under any status. */
function chunkOf(text: string, isError = false): Chunk {
  const value = parseJson(text);
  const said = errorIn(isError && !errorIn(value) ? { error: value ?? text } : value);
  if (said) throw new Error(said);
  if (!isObject(value)) throw new Error(`it sent something else than JSON: ${shorten(text, 80)}`);
  return value;
}

/** The chunks of a reply. After the server's last word comes one that has only a reason to finish. */
export async function* readChunks(response: Response): AsyncGenerator<Chunk> {
  const last: Chunk = { choices: [{ finish_reason: "stop" }] };
  if (!response.body || response.headers.get("content-type")?.includes("application/json")) {
    const whole = chunkOf(await response.text());
    if (whole.choices?.length) yield* [whole, last];
    return;
  }
  const events: { data: string; event?: string }[] = [];
  const parser = createParser({
    onEvent: (event) => events.push(event),
    // llama-server has an `error:` field, and others send a bare line of JSON.
    onError({ field, value = "", line = "" }) {
      if (field === "error" || line.startsWith("{"))
        events.push({ event: "error", data: field === "error" ? value : line });
    },
  });
  async function* texts(): AsyncGenerator<string> {
    yield* wholeLines(response.body as ReadableStream<Uint8Array>);
    yield "\n\n";
  }
  for await (const text of texts()) {
    parser.feed(text);
    for (const { data, event } of events.splice(0)) {
      if (data === "[DONE]") return yield last;
      yield chunkOf(data, event === "error");
    }
  }
}
