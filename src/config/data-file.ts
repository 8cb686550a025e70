import { extname } from "node:path";
import { AgentError, messageOf } from "../core/errors.ts";
import { readText } from "../system/files.ts";

export const isCode = (path: string): boolean => /\.[cm]?[jt]sx?$/.test(path);

/** Reads JSON, which may have comments and trailing commas, or YAML. A file with no content is an empty object. */
export async function readDataFile(path: string): Promise<unknown> {
  const text = await readText(path, "config");
  const parse = /^\.ya?ml$/i.test(extname(path)) ? parseYaml : parseJsonWithComments;
  return (await parse(text, path)) ?? {};
}

export async function parseYaml(text: string, path: string): Promise<unknown> {
  const { parse, YAMLParseError } = await import("yaml");
  try {
    return parse(text.replace(/\r\n?/g, "\n"), { merge: true, logLevel: "error" });
  } catch (error) {
    const line = error instanceof YAMLParseError ? `:${error.linePos?.[0].line}` : "";
    throw new AgentError("config", `${path}${line}: ${messageOf(error).trimEnd()}`);
  }
}

export async function parseJsonWithComments(text: string, path: string): Promise<unknown> {
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: Parameters<typeof parse>[1] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return value;
  const line = text.slice(0, error.offset).split("\n").length;
  const reason = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  throw new AgentError("config", `${path}:${line}: ${reason}\n  ${text.split("\n")[line - 1]?.trim().slice(0, 120)}`);
}
