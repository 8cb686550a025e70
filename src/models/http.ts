import { sleep } from "../base/abort.ts";
import { AgentError, messageOf } from "../base/errors.ts";
import { isObject, parseJson } from "../base/json.ts";
import { capitalized, shorten } from "../base/text.ts";
import { baseOf, parseHost } from "../system/address.ts";
import { patientFetch } from "../system/net.ts";
import type { Caller, ModelOptions } from "./backend.ts";

export interface Endpoint {
  url: URL;
  apiKey?: string;
  /** What messages call the server. */
  name: string;
  /** What to do when it cannot be reached. */
  startAdvice: string;
}

/** An error status from the server, or from a proxy in front of it. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const BUSY_STATUSES = new Set([429, 502, 503]);
const RETRY_SECONDS = [0.5, 1, 2];
const MAX_RETRY_AFTER_SECONDS = 60;

export const endpointOf = ({ host, apiKey }: ModelOptions): Pick<Endpoint, "url" | "apiKey"> => ({
  url: parseHost(host ?? process.env.OLLAMA_HOST),
  apiKey: (apiKey ?? process.env.AGENT_API_KEY)?.trim(),
});

export function authorization({ url, apiKey }: Endpoint): Record<string, string> {
  if (apiKey && !/^[\x21-\x7e]+$/.test(apiKey)) {
    throw new AgentError("config", "AGENT_API_KEY holds a space, a line break or another character that no token has.");
  }
  if (apiKey) return { Authorization: `Bearer ${apiKey}` };
  const login = decodeURIComponent(`${url.username}:${url.password}`);
  return url.username ? { Authorization: `Basic ${Buffer.from(login).toString("base64")}` } : {};
}

/** Gives a response that is ok. A busy server is asked again. */
export async function send(endpoint: Endpoint, caller: Caller, url: string, init: RequestInit = {}): Promise<Response> {
  const { signal } = caller;
  const { name, startAdvice } = endpoint;
  const base = baseOf(endpoint.url);
  for (let attempt = 0; ; attempt++) {
    const response = await patientFetch(url, { ...init, signal }).catch((error) => {
      signal.throwIfAborted();
      const advice = `${startAdvice}, or give its address with --host or OLLAMA_HOST.`;
      throw new AgentError("ollama_unreachable", `Cannot reach ${name} at ${base} (${reasonOf(error)}).\n${advice}`);
    });
    if (response.ok) return response;

    const { status } = response;
    const body = await response.text();
    const text =
      errorIn(parseJson(body)) ?? (shorten(body.replace(/<[^>]*>|\s+/g, " ").trim(), 200) || response.statusText);
    if (status === 401 || status === 403) {
      const advice = endpoint.apiKey ? "Check the token in AGENT_API_KEY." : "Put its token in AGENT_API_KEY.";
      throw new AgentError("ollama_unauthorized", `${base} refused the request (${status}: ${text}). ${advice}`);
    }
    const backoff = RETRY_SECONDS[attempt];
    if (!BUSY_STATUSES.has(status) || backoff === undefined) throw new HttpError(status, text);
    const seconds = Math.min(Number(response.headers.get("retry-after")) || backoff, MAX_RETRY_AFTER_SECONDS);
    caller.notice("ollama_retry", `${capitalized(name)} answered ${status} (${text}); trying again in ${seconds} s.`);
    await sleep(seconds * 1000, signal);
  }
}

/** The message of a body that is an error, in any server's form. */
export function errorIn(body: unknown): string | undefined {
  if (!isObject(body)) return undefined;
  const error = body.object === "error" ? body : body.error;
  if (!error) return undefined;
  const said = isObject(error) ? error.message : error;
  return typeof said === "string" ? said : shorten(JSON.stringify(error), 200);
}

export function reasonOf(error: unknown): string {
  const { code } = error as { code?: unknown };
  return typeof code === "string" ? code : messageOf(error);
}
