import { Ollama } from "ollama/browser";
import { baseOf } from "../../system/address.ts";
import { markLongNumbers } from "../../system/exact-numbers.ts";
import { wholeLines, withBody } from "../../system/net.ts";
import type { Caller } from "../backend.ts";
import { authorization, type Endpoint, send } from "../http.ts";

async function* keepingDigits({ body }: Response): AsyncGenerator<string> {
  if (body) for await (const lines of wholeLines(body)) yield markLongNumbers(lines);
}

/**
 * A client for one caller. The library's own fetch cannot be aborted while the model loads, gives up after 300 silent
 * seconds, and prints error pages to stdout, so it gets ours.
 */
export function createClient(endpoint: Endpoint, caller: Caller): Ollama {
  async function ours(url: string, init: RequestInit): Promise<Response> {
    const response = await send(endpoint, caller, url, init);
    return url.endsWith("/api/chat") ? withBody(response, keepingDigits(response)) : response;
  }
  return new Ollama({ host: baseOf(endpoint.url), headers: authorization(endpoint), fetch: ours as typeof fetch });
}
