// A scripted model that is always right. It stands in for those that call well, to show what a host adds to their work.
import type { ChatRequest } from "ollama/browser";
import { mapValues } from "../../src/base/json.ts";
import type { Solution } from "./host.ts";
import type { Gateway } from "./reply-cache.ts";

export const RIGHT_MODEL = "right";

function replyTo({ messages = [], format }: ChatRequest, { calls, answer, isImpossible }: Solution): object {
  const made = messages.flatMap((message) => message.tool_calls ?? []).length;
  // Of a host's own questions, each has one key whose choices are listed.
  const form = JSON.stringify(format) ?? "";
  const [, key = "", choices = "[]"] = /"(\w+)":\{"enum":(\[.*?\])/.exec(form) ?? [];
  const wanted = new RegExp(key === "needs" ? (isImpossible ? "done" : "general|nothing") : "^");
  if (key)
    return { content: JSON.stringify({ [key]: JSON.parse(choices).find((choice: string) => wanted.test(choice)) }) };
  // Asked about its values, it stands by them.
  if (format) return { content: JSON.stringify(mapValues(Object(format).properties, () => "as given")) };
  // A call that was sent back is made again.
  const sentBack = messages.filter(({ role, content }) => role === "tool" && content.startsWith("Not run")).length;
  const next = calls[made - sentBack];
  return next ? { content: "", tool_calls: [{ function: next }] } : { content: answer };
}

export function startRightModel(solution: Solution): Gateway {
  const cost = { requests: 0, promptTokens: 0, writtenTokens: 0 };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      // It is small, since a model's size must not decide how it is treated.
      const facts = {
        models: [],
        capabilities: ["completion", "tools"],
        model_info: { "general.parameter_count": 4e9 },
      };
      const body = request.url.endsWith("/api/chat") ? ((await request.json()) as ChatRequest) : undefined;
      if (!body?.messages?.length) return Response.json(facts);
      cost.requests++;
      return Response.json({ message: { role: "assistant", ...replyTo(body, solution) }, done: true });
    },
  });
  return { url: server.url.origin, cost, stop: () => server.stop(true) };
}
