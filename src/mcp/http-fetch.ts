import { patientFetch } from "../system/net.ts";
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
    return new Response(response.body.pipeThrough(sizeGuard(isEventStream, onOversize)), response);
  };
}
