import { pipeline } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import type { AgentError } from "../base/errors.ts";
import { binaryInput, type SizeLimit } from "./text.ts";

/** A streaming TextDecoder that heeds a BOM, as `Blob.text()` does. */
export const decoded = (bytes: AsyncIterable<Uint8Array>): AsyncIterable<string> =>
  pipeline(bytes, new DecodeStream({ defaultEncoding: "utf-8", maxBytes: 2 }), () => {});

/** One stray NUL fails only its record. A stream that opens like this holds no lines at all. */
const opensAsBinary = (text: string): boolean => text.includes("\0") && /^[^\r\n\0]*(\ufffd|\0[^\r\n\0]*\0)/.test(text);

/** Makes an LF of each line end: CRLF, a bare CR, and the CR CR LF of a file that was converted twice. */
export async function* withPlainLineEnds(texts: AsyncIterable<string>, otherEnd = "\n"): AsyncGenerator<string> {
  const plain = (text: string): string =>
    text.replace(/\r+\n?/g, (end) => (end.endsWith("\n") ? "\n" : "\n".repeat(end.length)));
  /** The CRs that ended the last piece. One LF has gone out for them, so that their line need not wait. */
  let held: string | undefined;
  for await (const piece of texts) {
    const text = otherEnd === "\n" ? piece : piece.replaceAll(otherEnd, "\n");
    if (held === undefined && opensAsBinary(text)) throw binaryInput("stdin");
    const joined = (held ?? "") + text;
    const sent = held ? 1 : 0;
    held = /(?<!\r)\r+$/.exec(joined)?.[0] ?? "";
    yield (held ? `${plain(joined.slice(0, -held.length))}\n` : plain(joined)).slice(sent);
  }
  if (held) yield "\n".repeat(held.length - 1);
}

/** A line over the limit ends them all, unless `onTooLong` takes the error. Then that line alone is dropped. */
export async function* splitAt(
  texts: AsyncIterable<string>,
  end: string,
  limit: SizeLimit,
  onTooLong?: (error: AgentError) => void,
): AsyncGenerator<string> {
  let [pending, bytes, line] = ["", 0, 1];
  for await (const text of texts) {
    for (const [index, piece] of text.split(end).entries()) {
      if (index > 0) {
        yield pending;
        [pending, bytes, line] = ["", 0, line + 1];
      }
      if (bytes > limit.bytes) continue;
      bytes += Buffer.byteLength(piece);
      pending = bytes > limit.bytes ? "" : pending + piece;
      if (bytes <= limit.bytes) continue;
      if (!onTooLong) throw limit.exceededBy(`Line ${line}`);
      onTooLong(limit.exceededBy(`Line ${line}`));
    }
  }
  if (pending !== "") yield pending;
}
