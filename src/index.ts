import type { Config } from "./config/schema.ts";

export { type Agent, createAgent, type RunRequest } from "./agent/create.ts";
export type { Config, ServerConfig } from "./config/schema.ts";
export type { AgentEvent, ResultEvent } from "./core/events.ts";
export type { Attachment, Image, Input, Message, ModelCall } from "./core/messages.ts";
export type { Ask, Context, LocalTool, Plugin, Question, Reply, Request, SetupContext } from "./core/plugin.ts";
export { definePlugin } from "./core/plugin.ts";
export { checkOptions } from "./core/shapes.ts";
export { jsonLine, summarizeArguments } from "./core/text.ts";
export type { ServerInfo, Tool, ToolAnnotations, ToolCall, ToolResult } from "./core/tools.ts";
export { matchesTool, restrictsTool } from "./core/tools.ts";

/**
 * Types a config.
 * @example export default defineConfig({ model: "qwen3:8b" })
 */
export const defineConfig = (config: Config): Config => config;
