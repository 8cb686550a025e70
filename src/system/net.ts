const isLoopback = ({ hostname }: URL): boolean => /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** `fetch` without Bun's limit of 300 silent seconds, and without a proxy on loopback. */
export function patientFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const proxy = isLoopback(new URL(url)) ? false : undefined;
  return fetch(url, { ...init, proxy, timeout: false } as RequestInit);
}
