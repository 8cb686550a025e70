import { isObject, parseJson } from "../base/json.ts";
import { markLongNumbers } from "../system/exact-numbers.ts";
import { patientFetch, wholeLines, withBody } from "../system/net.ts";
import { MAX_MESSAGE_MIB, messageTooLarge } from "./link.ts";

/** Ends a body once one message in it is too large. An event stream has a message a line, and any number of them. */
function sizeGuard(isEventStream: boolean, onOversize: () => void): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, stream) {
      const lineEnd = isEventStream ? chunk.lastIndexOf(10) : -1;
      bytes = lineEnd < 0 ? bytes + chunk.length : chunk.length - lineEnd;
      if (bytes <= MAX_MESSAGE_MIB * 2 ** 20) return stream.enqueue(chunk);
      onOversize();
      stream.error(messageTooLarge());
    },
  });
}

async function* readPlain(body: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const lines of body) yield markLongNumbers(lines);
}

/** A stream that ends with no reply, and no event id to resume from, would leave its request waiting. It gets an error. */
async function* readEvents(body: AsyncIterable<string>, request: unknown): AsyncGenerator<string> {
  const id = isObject(request) && request.method ? request.id : undefined;
  let isWaiting = id !== undefined;
  try {
    for await (const lines of body) {
      if (/^id:|^data:.*"(result|error)"\s*:/m.test(lines)) isWaiting = false;
      yield lines.replace(/^data:[^\r\n]*/gm, markLongNumbers);
    }
  } catch (error) {
    if (!isWaiting) throw error;
  }
  const closed = { jsonrpc: "2.0", id, error: { code: -32000, message: "Connection closed" } };
  if (isWaiting) yield `\n\ndata: ${JSON.stringify(closed)}\n\n`;
}

/** The SDK uses one `fetch` for the server and for its OAuth provider. Only the server may see the secret headers. */
export function serverFetch(server: URL, secret: Record<string, string>, onOversize: () => void): typeof patientFetch {
  return async (url, init) => {
    const headers = new Headers(init?.headers);
    const isOwn = new URL(url).origin === server.origin;
    for (const [name, value] of isOwn ? Object.entries(secret) : []) headers.set(name, value);
    // A redirect that `fetch` followed by itself would take the headers along.
    const response = await patientFetch(url, {
      ...init,
      headers,
      ...(isOwn && Object.keys(secret).length > 0 && { redirect: "manual" }),
    });
    if (!response.ok || !response.body) return response;
    const isEventStream = response.headers.get("content-type")?.includes("text/event-stream") === true;
    const lines = wholeLines(response.body.pipeThrough(sizeGuard(isEventStream, onOversize)));
    return withBody(response, isEventStream ? readEvents(lines, parseJson(String(init?.body))) : readPlain(lines));
  };
}
