// The revision 2026-07-28. A question ends the request, and the client sends the call again with the answer.
import { type CallToolResult, inputRequired, Server, type Tool, type Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { untilAborted } from "../../base/abort.ts";
import { AgentError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Ask, Question } from "../../core/question.ts";
import { CLIENT_OPTIONS, IDENTITY } from "../peer.ts";
import { answerIn, formFor, invalidParams, progressTo, type ServedTool, toolNamed } from "../serve/calls.ts";
import type { Serve } from "../serve/index.ts";

/** A client need not come back, and does not say so. */
const PARKED_MS = 60 * 60_000;
const CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";

type Asked = { question: Question; settle(answer?: string): void };

/** A run that lives on from one request to the next, so that no call is made twice. */
class LongCall {
  /** That of the request which waits for it. */
  tell?: (message: string) => void;
  readonly #scope = new AbortController();
  readonly #open: Asked[] = [];
  #wake = (): void => {};
  readonly #result: Promise<CallToolResult>;

  constructor(tool: ServedTool, args: JsonObject, canAsk: boolean) {
    const ask: Ask = (question, signal) =>
      untilAborted(
        new Promise<string | undefined>((settle) => {
          this.#open.push({ question, settle });
          this.#wake();
        }),
        signal,
      ).catch(() => undefined);
    const call = { signal: this.#scope.signal, progress: (message: string) => this.tell?.(message) };
    // The run starts once its first request listens.
    this.#result = Promise.resolve().then(
      () => tool.call(args, { ...call, ask: canAsk ? ask : undefined }) as Promise<CallToolResult>,
    );
  }

  /** Its next question, or its end. */
  async next(): Promise<{ asked: Asked } | { result: CallToolResult }> {
    const result =
      this.#open.length === 0 && (await Promise.race([this.#result, new Promise<void>((wake) => (this.#wake = wake))]));
    return result ? { result } : { asked: this.#open.shift() as Asked };
  }

  readonly stop = (): void => this.#scope.abort(new AgentError("interrupted", "The client has given up the call."));
}

function serverFor(tools: ServedTool[]): Server {
  const { jsonSchemaValidator } = CLIENT_OPTIONS;
  const server = new Server(IDENTITY, { capabilities: { tools: {} }, jsonSchemaValidator });
  /** By a random name, which the client gives back and which works once. */
  const parked = new Map<string, { call: LongCall; asked: Asked; timer: Timer }>();

  function park(call: LongCall, asked: Asked): ReturnType<typeof inputRequired> {
    const requestState = crypto.randomUUID();
    const timer = setTimeout(() => unpark(requestState).call.stop(), PARKED_MS);
    parked.set(requestState, { call, asked, timer });
    const { message, requestedSchema } = formFor(asked.question);
    const question = inputRequired.elicit({ message, requestedSchema: requestedSchema as never });
    return inputRequired({ requestState, inputRequests: { question } });
  }

  function unpark(state: string): { call: LongCall; asked: Asked } {
    const found = parked.get(state);
    if (!found) throw invalidParams("That requestState is not known, or was used, or is over an hour old.");
    parked.delete(state);
    clearTimeout(found.timer);
    return found;
  }

  server.onclose = (): void => {
    for (const state of parked.keys()) unpark(state).call.stop();
  };
  server.setRequestHandler("tools/list", () => ({ tools: tools.map(({ definition }) => definition as Tool) }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const { signal, envelope, inputResponses, _meta } = mcpReq;
    const state = mcpReq.requestState<string>();
    const { elicitation } = Object(envelope)[CAPABILITIES] ?? server.getClientCapabilities() ?? {};
    const canAsk = !!elicitation && (!!elicitation.form || !elicitation.url);
    const { call, asked } =
      state === undefined
        ? { call: new LongCall(toolNamed(tools, params.name), params.arguments ?? {}, canAsk), asked: undefined }
        : unpark(state);
    if (asked && !inputResponses?.question) return park(call, asked);
    using progress = progressTo(_meta?.progressToken, mcpReq.notify);
    call.tell = progress.tell;
    signal.addEventListener("abort", call.stop);
    asked?.settle(answerIn(inputResponses?.question, asked.question));
    const outcome = await call.next().finally(() => signal.removeEventListener("abort", call.stop));
    call.tell = undefined;
    return "result" in outcome ? outcome.result : park(call, outcome.asked);
  });
  return server;
}

export const serve: Serve = async (tools, transport, onerror) =>
  serveStdio(() => serverFor(tools), { transport: transport as Transport, onerror });
