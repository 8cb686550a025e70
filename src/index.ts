import type { Agent } from "./agent/create.ts";
import type { WrittenConfig } from "./config/schema.ts";

export { replaceFile } from "../plugins/lib/disk/replace-file.ts";
export { statementsOf } from "../plugins/lib/sql/calls.ts";
export type { Agent, BatchRequest, RunRequest } from "./agent/create.ts";
export type { RunSettings } from "./agent/settings.ts";
export type { ServerConfig, WrittenConfig as Config } from "./config/schema.ts";
export * from "./plugin-api.ts";

/**
 * Types a config.
 * @example export default defineConfig({ model: "qwen3:8b" })
 */
export const defineConfig = (config: WrittenConfig): WrittenConfig => config;

/**
 * An agent for a program. It reads no config file, and its servers start with the first run.
 * @example
 * const agent = createAgent({ model: "qwen3:8b", dir: ["."] });
 * for await (const event of agent.run({ prompt: "What is in notes.txt?" })) console.log(event);
 * await agent.close();
 */
export function createAgent(config: WrittenConfig): Agent {
  // Every plugin and config imports this file, and would otherwise wait for batches, sessions and schemas to load.
  const { agentOn }: typeof import("./agent/create.ts") = require("./agent/create.ts");
  return agentOn(config);
}
