import type { WrittenConfig } from "./config/schema.ts";

export { replaceFile } from "../plugins/lib/disk/replace-file.ts";
export { statementsOf } from "../plugins/lib/sql/calls.ts";
export { type Agent, type BatchRequest, createAgent, type RunRequest } from "./agent/create.ts";
export type { RunSettings } from "./agent/settings.ts";
export type { ServerConfig, WrittenConfig as Config } from "./config/schema.ts";
export * from "./plugin-api.ts";

/**
 * Types a config.
 * @example export default defineConfig({ model: "qwen3:8b" })
 */
export const defineConfig = (config: WrittenConfig): WrittenConfig => config;
