// Writes the files that are made from the source and shipped. They are committed, since a git URL installs with no build.
import * as z from "zod/mini";
import { serveSchema } from "../src/agent/serve/protocol.ts";
import { ENTRIES } from "../src/cli/init/types.ts";
import { configSchema } from "../src/config/schema.ts";
import { eventSchema } from "../src/core/events.ts";
import { apiReference } from "./api-reference.ts";
import { bundleDeclarations } from "./declarations.ts";
import { importRules } from "./floors.ts";

const jsonSchema = (title: string, schema: z.ZodMiniType): string =>
  `${JSON.stringify({ title, ...z.toJSONSchema(schema, { io: "input" }) }, null, 2)}\n`;

export function generatedFiles(): Record<string, string> {
  const use = z.strictObject({ use: z.string(), options: z.optional(z.record(z.string(), z.unknown())) });
  const configFile = z.extend(configSchema(), {
    $schema: z.optional(z.string()),
    plugins: z.optional(z.array(z.union([z.string(), use]))),
  });
  const declarations = bundleDeclarations();
  return {
    "types/pipe-agent.d.ts": declarations,
    "docs/plugin-api.md": apiReference(declarations),
    ...Object.fromEntries(
      Object.entries(ENTRIES).map(([name, path]) => [
        `types/${name.split("/")[1] ?? "index"}.d.ts`,
        `// Generated.\n/// <reference path="./pipe-agent.d.ts" />\nexport * from "pipe-agent/internal/${path}";\n`,
      ]),
    ),
    "scripts/floors.json": `${JSON.stringify({ overrides: importRules() })}\n`,
    "schemas/config.json": jsonSchema("agent.config.json", configFile),
    "schemas/event.json": jsonSchema("One line of agent --json", eventSchema),
    "schemas/serve.json": jsonSchema("One line to or from agent serve --json", serveSchema()),
  };
}

if (import.meta.main) for (const [path, text] of Object.entries(generatedFiles())) await Bun.write(path, text);
