// Sends a span for each run and each call to an OpenTelemetry collector, as OTLP in JSON. No prompt or result is sent.
//   agent plugins add examples/packages/otel-spans
//   plugins: [{ use: otel-spans, options: { url: "http://localhost:4318/v1/traces" } }]
import { checkOptions, definePlugin, type Plugin } from "pipe-agent";

type Attributes = Record<string, string | number | undefined>;

const STATUS = { unset: 0, error: 2 };
const TIMEOUT_MS = 2000;

const nanoseconds = (ms: number): string => `${ms}000000`;
const newId = (): string => crypto.randomUUID().replaceAll("-", "").slice(0, 16);

const encoded = (attributes: Attributes): object[] =>
  Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : { key, value: typeof value === "number" ? { intValue: value } : { stringValue: value } },
  );

function span(name: string, ms: number, hasFailed: boolean, attributes: Attributes): object {
  const now = Date.now();
  return {
    name,
    startTimeUnixNano: nanoseconds(now - ms),
    endTimeUnixNano: nanoseconds(now),
    status: { code: hasFailed ? STATUS.error : STATUS.unset },
    attributes: encoded(attributes),
  };
}

export default function otelSpans(options: { url: string }): Plugin<object[]> {
  checkOptions("otel-spans", options, { url: "string" });
  const { url } = options;
  if (!URL.canParse(url)) throw new Error('the option "url" must be the address of a collector.');
  const sending = new Set<Promise<unknown>>();

  function send(spans: object[]): void {
    const resource = { attributes: encoded({ "service.name": "agent" }) };
    const body = JSON.stringify({ resourceSpans: [{ resource, scopeSpans: [{ spans }] }] });
    const headers = { "content-type": "application/json" };
    const sent = fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) })
      .then(({ ok, status }) => ok || Promise.reject(new Error(`status ${status}`)))
      // A collector that is down must not fail the run.
      .catch((error) => console.error(`otel-spans: the spans were not taken: ${error.message}`))
      .finally(() => sending.delete(sent));
    sending.add(sent);
  }

  return definePlugin({
    name: "otel-spans",
    state: (): object[] => [],
    onEvent(event, { runId, state: spans }) {
      const traceId = runId.replaceAll("-", "");
      const rootId = traceId.slice(16);
      if (event.type === "tool_result") {
        const call = span(`execute_tool ${event.tool}`, event.ms, event.status !== "ok", {
          "gen_ai.operation.name": "execute_tool",
          "gen_ai.tool.name": event.tool,
          "agent.status": event.status,
        });
        spans.push({ ...call, traceId, spanId: newId(), parentSpanId: rootId });
      }
      if (event.type !== "result") return;
      const run = span("invoke_agent", event.ms, event.status !== "ok", {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.request.model": event.model,
        "gen_ai.usage.input_tokens": event.usage.input,
        "gen_ai.usage.output_tokens": event.usage.output,
      });
      send([...spans.splice(0), { ...run, traceId, spanId: rootId }]);
    },
    teardown: async () => void (await Promise.all(sending)),
  });
}
