import { basename, dirname, extname } from "node:path";
import { AgentError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { oneLine, suggestion } from "../../base/text.ts";
import { mcphost } from "../dialects/mcphost.ts";
import { CONFIG_KEYS } from "../schema.ts";
import { type ScriptText, splitScript } from "./front-matter.ts";
import { type Parameters, readParameters } from "./parameters.ts";

/** A prompt with its settings. Reading one runs none of it. */
export interface Script {
  name: string;
  path: string;
  description: string;
  /** Command lines for its help. */
  usages: string[];
  parameters: Parameters;
  /** Its config keys, as written. */
  settings: JsonObject;
  prompt: string;
  /** It is a SKILL.md, whose text is no template. */
  isSkill: boolean;
}

export const SKILL_FILE = "SKILL.md";

const OWN_KEYS = ["description", "parameters"];
const KEYS_OF_BOTH = ["model", "prompt", "temperature", "quiet", "debug", "mcpServers"];

/** Tells a script of ours from one of mcphost's, which has the same layout. */
export function isOurs({ settings, body }: ScriptText, path: string): boolean {
  if (basename(path) === SKILL_FILE) return true;
  if (!settings) return false;
  const looksOurs = extname(path) === ".md" || "description" in settings;
  const hasItsSigns = mcphost.recognises(settings, path) || /\$\{(\w+|env:\/\/\w+)(:-[^}]*)?\}/.test(body);
  const hasOurKey = Object.keys(settings).some((key) => key in CONFIG_KEYS && !KEYS_OF_BOTH.includes(key));
  if ("parameters" in settings || (extname(path) === ".md" && "description" in settings)) return true;
  return (looksOurs || hasOurKey) && !hasItsSigns;
}

export async function parseScript(text: string, path: string): Promise<Script> {
  const { comments, settings: written, body } = await splitScript(text, path);
  const isSkill = basename(path) === SKILL_FILE;
  // A skill's other keys are for other programs, and some of them grant tools.
  const own = isSkill ? { description: written?.description } : written;
  const { description, parameters, prompt: opening, ...settings }: JsonObject = own ?? {};
  const stray = Object.keys(settings).find((key) => key !== "$schema" && !Object.hasOwn(CONFIG_KEYS, key));
  if (stray)
    throw new AgentError(
      "config",
      `${path}: ${stray}: unknown key.${suggestion(stray, [...OWN_KEYS, ...Object.keys(CONFIG_KEYS)])}`,
    );
  const { examples } = settings;
  const isUsage = Array.isArray(examples) && examples.every((example) => typeof example === "string");
  // With no front matter, a line that starts with # is a heading.
  const prompt = [opening, (written ? body : comments.replace(/^#!.*/, "") + body).trim()].filter(Boolean).join("\n\n");
  if (!prompt) throw new AgentError("config", `${path} has no prompt. Write it below a second --- line.`);
  return {
    name: isSkill ? basename(dirname(path)) : basename(path, extname(path)),
    isSkill,
    path,
    description: oneLine(String(description ?? "")),
    usages: isUsage ? examples : [],
    parameters: readParameters(parameters ?? {}, path),
    settings: isUsage ? { ...settings, examples: undefined } : settings,
    prompt,
  };
}
