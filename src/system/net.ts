const isLoopback = ({ hostname }: URL): boolean => /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** `fetch` without Bun's limit of 300 silent seconds, and without a proxy on loopback. */
export function patientFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const proxy = isLoopback(new URL(url)) ? false : undefined;
  return fetch(url, { ...init, proxy, timeout: false } as RequestInit);
}

/** A body's text as it comes, in pieces that end with a line. */
export async function* wholeLines(body: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let pending = "";
  for await (const bytes of body) {
    const text = decoder.decode(bytes, { stream: true });
    const end = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1;
    if (end > 0) yield pending + text.slice(0, end);
    pending = (end > 0 ? "" : pending) + text.slice(end);
  }
  if (pending) yield pending;
}

/** The same response with another body. */
export function withBody(response: Response, texts: AsyncGenerator<string>): Response {
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      const { done, value } = await texts.next();
      if (done) stream.close();
      else stream.enqueue(Buffer.from(value));
    },
    cancel: () => void texts.return(undefined).catch(() => {}),
  });
  return new Response(body, response);
}
