import { AgentError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { suggestion } from "../../base/text.ts";
import { readText } from "../../system/files.ts";
import { splitScript } from "../scripts/front-matter.ts";
import type { Reading } from "./dialect.ts";
import { environmentVariables, readMcphost } from "./mcphost.ts";
import type { Expand } from "./variables.ts";

function withArguments(path: string, args: Map<string, string>): Expand {
  // One pass, so that a value is never searched for variables of its own.
  return (text) =>
    text.replace(/\$\{env:\/\/[^}]*\}|\$\{(\w+)(?::-([^}]*))?\}/g, (whole, name?: string, fallback?: string) => {
      if (name === undefined) return environmentVariables(whole);
      const value = args.get(name) ?? fallback;
      if (value === undefined)
        throw new AgentError("usage", `${path} needs a value for ${name}. Add --args:${name} VALUE.`);
      return value;
    });
}

/** Reads one of mcphost's script files as a config with a prompt. */
export async function readScript(reading: Reading, args: Map<string, string>): Promise<JsonObject> {
  const { path } = reading;
  const text = await readText(path, "config");
  const { settings = {}, body } = await splitScript(text, path);
  const prompt = [settings.prompt, body.trim()].filter(Boolean).join("\n\n");
  const known = [...text.matchAll(/\$\{(\w+)(?::-[^}]*)?\}/g)].map(([, name = ""]) => name);
  for (const name of args.keys().filter((name) => !known.includes(name)))
    reading.warn(`--args:${name} is not used: the script has no such variable.${suggestion(name, known)}`);
  return readMcphost({ ...settings, prompt }, reading, withArguments(path, args));
}
