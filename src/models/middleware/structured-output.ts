// The one reader of forms. Some engines, such as Ollama's cloud, take a grammar and ignore it.
import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { jsonIn } from "../../base/written-json.ts";
import type { Middleware, Model, ModelReply, ModelRequest, Send } from "../../core/model.ts";
import { hangUpOn } from "./hang-up.ts";

/** A form that has stood unchanged for so many chunks is over. Ollama breaks off after some 30 blank ones. */
const PATIENCE = 12;

/** Whether a value is meant as this form. What is inside it is the asker's to check. */
function isMeantAs(value: unknown, form: JsonObject): boolean {
  if (Array.isArray(form.anyOf)) return form.anyOf.some((branch) => isMeantAs(value, branch));
  if (form.type !== "object") return value !== undefined;
  const { properties = {}, required = [] } = form as { properties?: Record<string, JsonObject>; required?: string[] };
  if (!isObject(value) || (required.length > 0 && !required.some((key) => key in value))) return false;
  return Object.entries(properties).every(
    ([key, { enum: choices }]) => !Array.isArray(choices) || !required.includes(key) || choices.includes(value[key]),
  );
}

async function read(request: ModelRequest, next: Send): Promise<ModelReply> {
  let chunks = 0;
  let before: string | undefined;
  function whenOver(text: string): string | undefined {
    if (++chunks % PATIENCE > 0) return undefined;
    const [earlier, json] = [before, jsonIn(text)];
    before = json;
    return json === earlier ? json : undefined;
  }
  const reply = await hangUpOn(whenOver, request, next);
  const json = jsonIn(reply.text);
  // A number may have been cut short, and still parse.
  return json === undefined || (reply.isCut && /\d$/.test(json)) ? reply : { ...reply, text: json, isCut: false };
}

function withFormShown({ messages, ...request }: ModelRequest): ModelRequest {
  const text = `Reply with only JSON that fits this schema: ${JSON.stringify(request.format)}`;
  return { ...request, messages: [...messages, { role: "user", text }] };
}

/** Gives a form as strict JSON. Where the engine does not hold the model to it, the model is shown it from then on. */
export function structuredOutput({ name }: Model): Middleware {
  let isIgnored = false;
  return async (request, next) => {
    const { format, listener } = request;
    if (!format) return next(request);
    if (request.checksForm) return read(request, next);
    for (let isShown = isIgnored; ; isShown = isIgnored = true) {
      const reply = await read(isShown ? withFormShown(request) : request, next);
      if (reply.isCut || reply.calls.length > 0 || !reply.text.trim() || isMeantAs(parseJson(reply.text), format))
        return reply;
      if (isShown)
        throw new AgentError(
          "model_failed",
          `The server does not hold ${name} to a form, and the model did not keep to one: ${shorten(reply.text.trim(), 120)}\nUse a server that heeds a JSON schema, or a larger model.`,
        );
      listener.retry("model_retry", "The server ignores the form of a reply, so the model is shown it.");
    }
  };
}
