import { Ollama } from "ollama/browser";
import { sleep } from "../../base/abort.ts";
import { AgentError, messageOf } from "../../base/errors.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { baseOf } from "../../system/address.ts";
import { markLongNumbers } from "../../system/exact-numbers.ts";
import { patientFetch, wholeLines, withBody } from "../../system/net.ts";
import type { Caller } from "../backend.ts";

export interface Endpoint {
  url: URL;
  apiKey?: string;
}

/** An error status from Ollama, or from a proxy in front of it. */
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

/**
 * A client for one caller. The library's own fetch cannot be aborted while the model loads, gives up after 300 silent
 * seconds, and prints error pages to stdout, so it gets ours.
 */
export function createClient(endpoint: Endpoint, caller: Caller): Ollama {
  const send = (url: string, init: RequestInit): Promise<Response> => sendWithRetries(endpoint, caller, url, init);
  return new Ollama({ host: baseOf(endpoint.url), headers: authorization(endpoint), fetch: send as typeof fetch });
}

function authorization({ url, apiKey }: Endpoint): Record<string, string> {
  if (apiKey && !/^[\x21-\x7e]+$/.test(apiKey)) {
    throw new AgentError("config", "AGENT_API_KEY holds a space, a line break or another character that no token has.");
  }
  if (apiKey) return { Authorization: `Bearer ${apiKey}` };
  const login = decodeURIComponent(`${url.username}:${url.password}`);
  return url.username ? { Authorization: `Basic ${Buffer.from(login).toString("base64")}` } : {};
}

async function sendWithRetries(endpoint: Endpoint, caller: Caller, url: string, init: RequestInit): Promise<Response> {
  const { signal } = caller;
  const base = baseOf(endpoint.url);
  for (let attempt = 0; ; attempt++) {
    const response = await patientFetch(url, { ...init, signal }).catch((error) => {
      signal.throwIfAborted();
      const advice = "Start it with `ollama serve`, or give its address with --host or OLLAMA_HOST.";
      throw new AgentError("ollama_unreachable", `Cannot reach Ollama at ${base} (${reasonOf(error)}).\n${advice}`);
    });
    if (response.ok) return url.endsWith("/api/chat") ? withBody(response, keepingDigits(response)) : response;

    const { status } = response;
    const text = await errorText(response);
    if (status === 401 || status === 403) {
      const advice = endpoint.apiKey ? "Check the token in AGENT_API_KEY." : "Put its token in AGENT_API_KEY.";
      throw new AgentError("ollama_unauthorized", `${base} refused the request (${status}: ${text}). ${advice}`);
    }
    const backoff = RETRY_SECONDS[attempt];
    if (!BUSY_STATUSES.has(status) || backoff === undefined) throw new HttpError(status, text);
    const seconds = Math.min(Number(response.headers.get("retry-after")) || backoff, MAX_RETRY_AFTER_SECONDS);
    caller.notice("ollama_retry", `Ollama answered ${status} (${text}); trying again in ${seconds} s.`);
    await sleep(seconds * 1000, signal);
  }
}

async function* keepingDigits({ body }: Response): AsyncGenerator<string> {
  if (body) for await (const lines of wholeLines(body)) yield markLongNumbers(lines);
}

export function reasonOf(error: unknown): string {
  const { code } = error as { code?: unknown };
  return typeof code === "string" ? code : messageOf(error);
}

async function errorText(response: Response): Promise<string> {
  const body = await response.text();
  const json = parseJson(body);
  if (isObject(json) && typeof json.error === "string") return json.error;
  return shorten(body.replace(/<[^>]*>|\s+/g, " ").trim(), 200) || response.statusText;
}
