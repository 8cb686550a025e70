import { isObject, type JsonObject } from "../base/json.ts";
import { PROMPT_TOOL } from "../core/tool-traits.ts";
import type { ToolDefinition, ToolResult } from "../core/tools.ts";
import { promptContents, resourceContents } from "./results.ts";
import type { RequestOptions, Session } from "./session.ts";

export interface Resource {
  /** A template's has `{parts}` to fill in. */
  uri: string;
  name: string;
  description?: string;
}

export interface Prompt {
  name: string;
  description?: string;
  arguments?: { name: string; description?: string; required?: boolean }[];
}

/** What a server that has resources gains, so that the model can reach them. */
export const RESOURCE_TOOLS: ToolDefinition[] = [
  {
    name: "list_resources",
    description: "List this server's resources.",
    inputSchema: { type: "object", properties: {} },
    annotations: { readOnlyHint: true },
  },
  {
    name: "read_resource",
    description: "Read one of this server's resources.",
    inputSchema: { type: "object", properties: { uri: { type: "string" } }, required: ["uri"] },
    // A web address is read only if the server has listed it.
    annotations: { readOnlyHint: true, openWorldHint: false },
  },
];

/** What a server gains whose prompts take no arguments, so that orientation can read one. An only prompt needs no name. */
export async function promptReader(session: Session, options: RequestOptions): Promise<ToolDefinition[]> {
  const all = await listPrompts(session, options).catch((): Prompt[] => []);
  const names = all.flatMap(({ name, arguments: args }) => (args?.some(({ required }) => required) ? [] : name));
  const isOnly = all.length === 1 && !all[0]?.arguments?.length;
  const reader = {
    name: PROMPT_TOOL,
    description: "Read what this server says of itself.",
    inputSchema: { type: "object", properties: { name: { enum: names } }, required: isOnly ? [] : ["name"] },
    annotations: { readOnlyHint: true, openWorldHint: false },
    onDemand: true,
  };
  return names.length > 0 ? [reader] : [];
}

/** Judges each tool by itself, so that an odd one hides no other. */
export async function listTools(
  session: Session,
  skip: (reason: string) => void,
  options: RequestOptions,
): Promise<ToolDefinition[]> {
  const listed = session.offers("tools") ? await session.list("tools/list", "tools", options) : [];
  const tools = new Map<string, ToolDefinition>();
  for (const { name, description, inputSchema, annotations, execution } of listed) {
    // Such a tool runs only as a task, which we do not offer.
    if (isObject(execution) && execution.taskSupport === "required") continue;
    if (typeof name !== "string" || name === "") skip("a tool that has no name");
    else if (tools.has(name)) skip(`a second tool named ${name}`);
    else {
      tools.set(name, {
        name,
        description: typeof description === "string" ? description : "",
        inputSchema: isObject(inputSchema) ? inputSchema : { type: "object" },
        annotations: isObject(annotations) ? annotations : {},
      });
    }
  }
  return [...tools.values()];
}

export async function listResources(session: Session, options: RequestOptions): Promise<Resource[]> {
  if (!session.offers("resources")) return [];
  const [plain, templates] = await Promise.all([
    session.list("resources/list", "resources", options),
    // Many servers have resources and no such method.
    session.list("resources/templates/list", "resourceTemplates", options).catch((): JsonObject[] => []),
  ]);
  return [...plain, ...templates].map(({ uri, uriTemplate, name, description }) => ({
    uri: String(uri ?? uriTemplate),
    name: String(name ?? ""),
    description: typeof description === "string" ? description : undefined,
  }));
}

/** Whether the server has any. One page tells. */
export async function hasResources(session: Session, options: RequestOptions): Promise<boolean> {
  const lists = { "resources/list": "resources", "resources/templates/list": "resourceTemplates" };
  for (const [method, key] of session.offers("resources") ? Object.entries(lists) : []) {
    const items = (await session.request(method, {}, options).catch(() => undefined))?.[key];
    if (Array.isArray(items) && items.length > 0) return true;
  }
  return false;
}

export async function listPrompts(session: Session, options: RequestOptions): Promise<Prompt[]> {
  return session.offers("prompts")
    ? ((await session.list("prompts/list", "prompts", options)) as unknown as Prompt[])
    : [];
}

export async function useHelperTool(
  session: Session,
  tool: string,
  { uri, name }: JsonObject,
  options: RequestOptions,
): Promise<ToolResult> {
  if (tool === PROMPT_TOOL) {
    const wanted = name ?? (await listPrompts(session, options))[0]?.name;
    return promptContents(await session.request("prompts/get", { name: wanted }, options));
  }
  if (tool === "list_resources") {
    const lines = (await listResources(session, options)).map(
      ({ uri, name, description }) => `${uri} - ${description ?? name}`,
    );
    return { text: lines.join("\n") };
  }
  // This tool runs unasked, so it must not be a way to send data to any web address.
  if (/^\s*https?:/i.test(String(uri)) && !(await listResources(session, options)).some((known) => known.uri === uri)) {
    return { text: "A web address can be read only if list_resources has it.", isError: true };
  }
  return resourceContents(await session.request("resources/read", { uri }, options));
}
