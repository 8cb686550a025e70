import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { parseYaml } from "../data-file.ts";

/** Comments, YAML between two `---` lines, and then the prompt. Each of the three may be missing. */
const LAYOUT = /^((?:[ \t]*(?:#.*)?\n)*)(?:---[ \t]*\n([\s\S]*?)(?:^---[ \t]*$|$(?![\s\S])))?([\s\S]*)/m;

export interface ScriptText {
  comments: string;
  /** Missing where there is no front matter. */
  settings?: JsonObject;
  body: string;
}

export async function splitScript(text: string, path: string): Promise<ScriptText> {
  const [, comments = "", yaml, body = ""] = LAYOUT.exec(text.replace(/\r\n?/g, "\n")) ?? [];
  if (yaml === undefined) return { comments, body };
  // Padded, so that an error gives the line in the file.
  const settings = (await parseYaml("\n".repeat(comments.split("\n").length) + yaml, path)) ?? {};
  if (!isObject(settings)) throw new AgentError("config", `${path}: between its --- lines there must be YAML keys.`);
  return { comments, settings, body };
}
