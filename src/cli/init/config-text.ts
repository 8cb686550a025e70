import { createMask } from "../../base/secrets.ts";
import type { FoundServer } from "./found-servers.ts";

export const DECLARATIONS_FILE = "pipe-agent.d.ts";

const SECRET_WORD = /key|token|secret|passw|credential/i;
/** Of a server's `env`, only what cannot be a secret is copied. */
const HARMLESS = /^(true|false|\d{1,5}|(\/[\w. -]+)+)$/;

const literal = (value: unknown): string => JSON.stringify(value).replace(/[\u2028\u2029]/g, " ");
const variableName = (...parts: string[]): string =>
  parts
    .join("_")
    .replace(/\W+/g, "_")
    .replace(/^(?=\d)/, "_")
    .toUpperCase();

/** A server's entry as source text. Whatever may be a secret becomes a variable, whose name goes into `needed`. */
function entryText({ name, entry }: FoundServer, needed: Set<string>): string {
  const variable = (wanted: string): string => {
    needed.add(wanted);
    return /^[A-Za-z_]\w*$/.test(wanted) ? `process.env.${wanted}!` : `process.env[${literal(wanted)}]!`;
  };
  const mask = createMask(
    Object.entries(process.env).flatMap(([key, value = ""]) =>
      SECRET_WORD.test(key) && value.length >= 6 ? value : [],
    ),
  );
  const object = (record: object, text: (key: string, value: never) => string): string =>
    `{ ${Object.entries(record)
      .flatMap(([key, value]) =>
        value === undefined ? [] : `${/^[A-Za-z_]\w*$/.test(key) ? key : literal(key)}: ${text(key, value as never)}`,
      )
      .join(", ")} }`;

  const fields: Record<string, (value: never) => string> = {
    args: (args: string[]) => {
      const isSecret = (arg: string, index: number): boolean =>
        mask(arg) !== arg ||
        (/^-[\w-]+$/.test(args[index - 1] ?? "") && SECRET_WORD.test(args[index - 1] ?? "")) ||
        /^[\w-]*(key|token|auth\w*)[:=]/i.test(arg);
      return `[${args.map((arg, index) => (isSecret(arg, index) ? variable(variableName(name, "arg", String(index + 1))) : literal(arg))).join(", ")}]`;
    },
    env: (env: object) =>
      object(env, (key, value: string) =>
        HARMLESS.test(value) && !SECRET_WORD.test(key) ? literal(value) : variable(key),
      ),
    headers: (headers: object) => object(headers, (key) => variable(variableName(name, key))),
    oauth: (oauth: object) =>
      object(oauth, (key, value) => (SECRET_WORD.test(key) ? variable(variableName(name, key)) : literal(value))),
    url: (url: string) =>
      /[?@]|[\w-]{24}/.test(url) || mask(url) !== url ? variable(variableName(name, "url")) : literal(url),
  };
  const cwd = "cwd" in entry && entry.cwd !== process.cwd() ? entry.cwd : undefined;
  return `${literal(name)}: ${object({ ...entry, cwd }, (key, value) => (fields[key] ?? literal)(value))},`;
}

/** The config's text, and the variables that it needs. Servers that were not chosen are there as comments. */
export function configText(
  model: string,
  found: FoundServer[],
  chosen: FoundServer[],
): { text: string; needed: string[] } {
  const needed = new Set<string>();
  const example = '// fs: { command: "npx", args: ["-y", "@modelcontextprotocol/server-filesystem", "./notes"] },';
  const servers = found.map((server) =>
    chosen.includes(server) ? entryText(server, needed) : `// ${entryText(server, new Set())}`,
  );
  const rule = (kind: "ask" | "deny"): string => literal(found.flatMap((server) => server[kind] ?? []));
  const text = `/// <reference path="./${DECLARATIONS_FILE}" />
import { defineConfig } from "pipe-agent";
import { confirm } from "pipe-agent/plugins";

// After a change, run \`agent trust\`. \`agent doctor\` checks it all.
export default defineConfig({
  model: ${literal(model)},
  mcpServers: {
    ${(servers.length > 0 ? servers : [example]).join("\n    ")}
  },
  plugins: [
    // A tool that may change something is asked about first. These take globs, such as "fs/write_*".
    confirm({ allow: [], ask: ${rule("ask")}, deny: ${rule("deny")} }),
  ],
});
`;
  return { text, needed: [...needed] };
}
