// Which folder of `src` may import what. The linter's rules are made from this list.

const SDK = "@modelcontextprotocol/**";
const OLLAMA = "ollama/browser";
const NODE = "node:*";
/** Code that the host shares with the built-in plugins. */
const SHARED = "plugins/lib";

const FLOORS: Record<string, string[]> = {
  base: [],
  schema: ["base"],
  core: ["base", "schema"],
  system: ["base", NODE, SHARED],
  input: ["base", "core", "system", NODE, SHARED],
  models: ["base", "schema", "core", "system", NODE, OLLAMA],
  mcp: ["base", "schema", "core", "system", NODE, SDK],
  strategies: ["base", "schema", "core", "models", SHARED],
  reading: ["base", "core", "strategies"],
  config: ["base", "core", "system", "input", NODE, "plugins"],
  agent: [
    "base",
    "schema",
    "core",
    "system",
    "input",
    "models",
    "mcp",
    "strategies",
    "reading",
    "config",
    NODE,
    "plugins",
  ],
  cli: ["base", "schema", "core", "system", "input", "models", "mcp", "config", "agent", NODE, "plugins"],
};

function forbiddenTo(floor: string, allowed: string[]): string[] {
  const isForbidden = (name: string): boolean => name !== floor && !allowed.includes(name);
  return [
    ...Object.keys(FLOORS).flatMap((name) => (isForbidden(name) ? `../**/${name}/**` : [])),
    ...[SDK, OLLAMA, NODE, "ollama"].filter(isForbidden),
    ...(isForbidden(NODE) ? ["node:*/**"] : []),
    ...(floor === "models" ? [] : ["**/models/ollama/**", "**/models/openai/**"]),
    ...(isForbidden("plugins") ? ["../**/plugins/**"] : []),
    ...(isForbidden(SHARED) ? [] : [`!../**/${SHARED}/**`]),
  ];
}

/** Bun's fails on a file that is being saved. */
const REALPATH = Object.fromEntries(
  ["node:fs", "node:fs/promises"].map((module) => [
    module,
    { importNames: ["realpath", "realpathSync"], message: "Use realPath from plugins/lib/disk/real-path.ts." },
  ]),
);

const rule = (includes: string[], group: string[], message: string): object => ({
  includes,
  linter: {
    rules: {
      style: { noRestrictedImports: { level: "error", options: { paths: REALPATH, patterns: [{ group, message }] } } },
    },
  },
});

export const importRules = (): object[] => [
  ...Object.entries(FLOORS).map(([floor, allowed]) =>
    rule([`src/${floor}/**`], forbiddenTo(floor, allowed), `src/${floor} may not import this. See scripts/floors.ts.`),
  ),
  rule(
    ["src/mcp/**", "!src/mcp/sdk/**"],
    [...forbiddenTo("mcp", FLOORS.mcp ?? []), "@modelcontextprotocol/sdk/**"],
    "src/mcp may not import this, and only src/mcp/sdk may import version 1 of the SDK. See scripts/floors.ts.",
  ),
  rule(
    ["plugins/**", "examples/**"],
    ["src", "scripts", "bench", "test"].map((name) => `../**/${name}/**`),
    "A plugin uses only the public API: import from pipe-agent.",
  ),
];
