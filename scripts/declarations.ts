import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { ENTRIES } from "../src/cli/init/types.ts";
import { configSchema } from "../src/config/schema.ts";
import { eventSchema } from "../src/core/events.ts";

type Schema = z.core.JSONSchema.JSONSchema;

/** Merges with Node's own declarations where those are installed. */
const PROCESS = `declare namespace NodeJS {
  interface ProcessEnv extends Record<string, string | undefined> {}
  interface Process { env: ProcessEnv }
}
declare var process: NodeJS.Process;
`;

function typeOf(schema: Schema): string {
  const { anyOf = schema.oneOf, properties, required, additionalProperties: others, items, type } = schema;
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (anyOf) return anyOf.map(typeOf).join(" | ");
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (Array.isArray(type)) return type.map((one) => typeOf({ ...schema, type: one })).join(" | ");
  if (type === "array") return `Array<${typeOf(items as Schema)}>`;
  if (type !== "object") return type === "integer" ? "number" : String(type ?? "unknown");
  if (!properties) return `Record<string, ${typeOf(others as Schema)}>`;
  const fields = Object.entries(properties).map(
    ([key, field]) => `${key}${required?.includes(key) ? "" : "?"}: ${typeOf(field as Schema)}`,
  );
  return `{ ${fields.join("; ")} }`;
}

const spelledOut = (schema: z.ZodMiniType): string => typeOf(z.toJSONSchema(schema, { unrepresentable: "any" }));

/** These infer their types from zod, which the user does not have. */
const SPELLED_OUT: Record<string, string> = {
  "src/config/schema": `import type { Plugin } from "../core/plugin.ts";
export interface PluginUse { use: string; options?: Record<string, unknown> }
export type WrittenConfig = Omit<${spelledOut(configSchema())}, "plugins"> & { plugins?: (Plugin | PluginUse)[] };
export type Config = WrittenConfig;
export type ServerConfig = NonNullable<Config["mcpServers"]>[string];`,
  "src/core/events": `export type AgentEvent = ${spelledOut(eventSchema)};
export type ResultEvent = Extract<AgentEvent, { type: "result" }>;
export type Intervention = NonNullable<Extract<AgentEvent, { type: "tool_result" }>["plugins"]>[number];
export type Change = NonNullable<ResultEvent["changes"]>[number];
export type Source = NonNullable<ResultEvent["sources"]>[number];
export type CallStatus = Extract<AgentEvent, { type: "tool_result" }>["status"];`,
};

/** The public API as one file of ambient modules, which needs nothing installed beside it. */
export function bundleDeclarations(): string {
  const folder = mkdtempSync(join(tmpdir(), "agent-types-"));
  const flags = "--noEmit false --noCheck --declaration --emitDeclarationOnly --stripInternal --rootDir .".split(" ");
  const tsc = Bun.spawnSync([process.execPath, "--bun", "tsc", ...flags, "--outDir", folder]);
  if (!tsc.success) throw new Error(`tsc failed:\n${tsc.stdout}${tsc.stderr}`);

  const declarationsOf = (path: string): string => readFileSync(join(folder, `${path}.d.ts`), "utf8");
  const moduleName = (path: string): string => `pipe-agent/internal/${path}`;
  const paths = new Set(Object.values(ENTRIES));
  const modules = [];
  for (const path of paths) {
    const source = SPELLED_OUT[path] ?? declarationsOf(path);
    const body = source
      .replace('export * from "./plugin-api.ts";', () => declarationsOf("src/plugin-api"))
      .replaceAll("#plugin-api", moduleName("src/index"))
      .replaceAll(/^(export )?declare /gm, "$1")
      .replaceAll(/"(\.[^"]*)\.ts"/g, (_match, relative: string) => {
        const target = join(dirname(path), relative);
        paths.add(target);
        return `"${moduleName(target)}"`;
      });
    modules.push(`declare module "${moduleName(path)}" {\n${body}\n}\n`);
  }
  rmSync(folder, { recursive: true });
  return `// Generated. In a project, \`agent init\` renews it.\n${PROCESS}${modules.join("")}`;
}
