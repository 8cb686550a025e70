import { messageOf } from "../../base/errors.ts";
import { isObject, type JsonObject, mapValues } from "../../base/json.ts";
import type { Config } from "../../config/schema.ts";
import { parameterSchema } from "../../config/scripts/parameters.ts";
import type { AgentEvent, ResultEvent } from "../../core/events.ts";
import { isLoud } from "../../core/notices.ts";
import type { ServedCall, ServedTool } from "../../mcp/serve/calls.ts";
import { checked } from "./check.ts";
import { type Order, orderSchema } from "./protocol.ts";
import type { ServedScript, Service } from "./service.ts";

type Definition = ServedTool["definition"];
type Reply = Awaited<ReturnType<ServedTool["call"]>>;

const INPUT = {
  type: "string",
  description: "The material to work on, such as a document, a log or a table. It may be long.",
};
const SCHEMA = { type: "object", description: "A JSON Schema that the answer must pass" };
const CHOICE = { type: "array", items: { type: "string" }, minItems: 1, description: "The answer is one of these" };
const TOOLS = {
  type: "array",
  items: { type: "string" },
  description: "Offer the model only its tools that match these globs",
};
const ASK: Definition = {
  name: "ask",
  description:
    "Hand a task to a small model on the user's machine, which works with the tools and folders that the user has given it.",
  inputSchema: {
    type: "object",
    properties: {
      prompt: { type: "string", description: "The question or instruction" },
      input: INPUT,
      schema: SCHEMA,
      choice: CHOICE,
      tools: TOOLS,
    },
    required: ["prompt"],
    additionalProperties: false,
  },
};

function outputSchemaOf({ schema, choice }: Config): Definition["outputSchema"] {
  if (choice)
    return {
      type: "object",
      properties: { answer: { type: "string", enum: choice }, confidence: { type: "number" } },
      required: ["answer"],
    };
  return isObject(schema) && schema.type === "object" ? { ...schema, type: "object" } : undefined;
}

function definitionOf({ script, config }: ServedScript): Definition {
  const { name, description, parameters } = script;
  const needed = Object.keys(parameters).filter((name) => parameters[name]?.default === undefined);
  // The caller may shape an answer that the script leaves open.
  const isOpen =
    !config.choice && !config.examples && (!config.schema || Bun.deepEquals(config.schema, { type: "object" }));
  const shapes = isOpen && { schema: SCHEMA, ...(!config.schema && { choice: CHOICE }) };
  return {
    name: name === ASK.name ? "script_ask" : name,
    description: description || `Run the script ${name} on a local model`,
    inputSchema: {
      type: "object",
      properties: { input: INPUT, ...mapValues(parameters, parameterSchema), ...shapes },
      required: config.each || config.noRunIfEmpty ? ["input", ...needed] : needed,
      additionalProperties: false,
    },
    outputSchema: outputSchemaOf(config),
    ...(config.noTools && { annotations: { readOnlyHint: true, openWorldHint: false } }),
  };
}

function progressOf(event: AgentEvent): string | undefined {
  if (event.type === "start") return `Waiting for ${event.model}`;
  if (event.type === "tool_call") return `Calling ${event.server}/${event.tool}`;
  return event.type === "progress" ? event.message : undefined;
}

function replyOf({ text, data, confidence, error }: ResultEvent, notes: string[]): Reply {
  const texts = [text, ...notes].filter(Boolean).map((text) => ({ type: "text" as const, text }));
  if (error) return { content: texts, isError: true };
  return {
    content: texts,
    ...(data !== undefined && { structuredContent: isObject(data) ? data : { answer: data, confidence } }),
  };
}

function serve(service: Service, definition: Definition, toOrder: (args: JsonObject) => JsonObject): ServedTool {
  async function call(args: JsonObject, { signal, progress, ask }: ServedCall): Promise<Reply> {
    const { mask } = service.host;
    const known = Object.keys(definition.inputSchema.properties ?? {});
    let order: Order;
    try {
      const unknown = Object.keys(args).find((name) => !known.includes(name));
      if (unknown !== undefined)
        throw new Error(`${definition.name} has no argument ${unknown}. It takes: ${known.join(", ")}.`);
      order = checked(
        orderSchema,
        toOrder(Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null))),
      );
    } catch (error) {
      return { content: [{ type: "text", text: messageOf(error) }], isError: true };
    }
    const notes: string[] = [];
    function publish(event: AgentEvent): void {
      const message = progressOf(event);
      if (message) progress(mask(message));
      if (event.type === "notice" && isLoud(event.code)) notes.push(`Note: ${mask(event.message)}`);
      if (event.type === "result" && event.error)
        notes.push(`Failed (${event.error.code}): ${mask(event.error.message)}`);
    }
    return replyOf(
      await service.answer(order, { publish, signal, ask, whyNobody: "the client cannot ask for it" }),
      notes,
    );
  }
  return { definition, call };
}

/** `ask`, and one for each script. */
export const toolsOf = (service: Service): ServedTool[] => [
  serve(service, ASK, (args) => args),
  ...service.scripts.map((served) =>
    serve(service, definitionOf(served), ({ input, schema, choice, ...parameters }) => ({
      script: served.script.name,
      input,
      schema,
      choice,
      parameters,
    })),
  ),
];
