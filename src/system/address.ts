import { AgentError } from "../base/errors.ts";

const LISTEN_ADDRESSES: Record<string, string> = { "0.0.0.0": "127.0.0.1", "[::]": "[::1]" };

/** Reads an address as Ollama's own CLI does: the port is 11434 unless the address has a scheme or a port. */
export function parseHost(given = ""): URL {
  const address = given.trim().replace(/^["']+|["']+$/g, "");
  const [, scheme, authority = "", path = ""] = /^(?:(\w+):\/\/)?([^/]*)(.*)$/s.exec(address) ?? [];
  let host = /^[\da-f]*(:[\da-f]*){2,}$/i.test(authority) ? `[${authority}]` : authority;
  if (/^(:\d+)?$/.test(host)) host = `127.0.0.1${host}`;
  const isCloud = address === "ollama.com";
  if (!scheme && !isCloud && !/:\d+$/.test(host)) host += ":11434";
  const url = URL.parse(`${scheme ?? (isCloud ? "https" : "http")}://${host}${path}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new AgentError(
      "config",
      `"${given}" is no address of a server. Give --host or OLLAMA_HOST as HOST:PORT or a URL.`,
    );
  }
  url.hostname = LISTEN_ADDRESSES[url.hostname] ?? url.hostname;
  return url;
}

/** The address without its password or closing slash. */
export const baseOf = (url: URL): string => url.origin + url.pathname.replace(/\/+$/, "");

export const isSameServer = (a?: string, b?: string): boolean =>
  a === b ||
  parseHost(a).origin.replace("localhost", "127.0.0.1") === parseHost(b).origin.replace("localhost", "127.0.0.1");
