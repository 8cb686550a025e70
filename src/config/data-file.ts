import { extname } from "node:path";
import { AgentError, messageOf } from "../base/errors.ts";
import { numberFrom, readJson, requireShallow, TooDeep } from "../base/json.ts";
import { readText } from "../system/files.ts";

export const isCode = (path: string): boolean => /\.[cm]?[jt]sx?$/.test(path);

/** Reads JSON, which may have comments and trailing commas, or YAML. A file with no content is an empty object. */
export async function readDataFile(path: string): Promise<unknown> {
  const text = await readText(path, "config");
  const parse = /^\.ya?ml$/i.test(extname(path)) ? parseYaml : parseJsonWithComments;
  return (await parse(text, path)) ?? {};
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const STRING_OR_TRAILING_COMMA = /("[^"\\]*(?:\\.[^"\\]*)*")|,(?=\s*[\]}])/g;

/** Both libraries recurse, so they overflow the stack before the depth can be checked. */
const reasonOf = (error: unknown): string =>
  /call stack/i.test(messageOf(error)) ? new TooDeep().message : messageOf(error).trimEnd();

export async function parseYaml(text: string, path: string): Promise<unknown> {
  const { parseDocument, visit, YAMLParseError } = await import("yaml");
  try {
    const document = parseDocument(text.replace(/\r\n?/g, "\n"), { merge: true, logLevel: "error" });
    if (document.errors[0]) throw document.errors[0];
    visit(document, {
      Scalar(_key, node) {
        if (typeof node.value === "number" && JSON_NUMBER.test(node.source ?? ""))
          node.value = numberFrom(node.source ?? "");
      },
    });
    const value: unknown = document.toJS();
    requireShallow(value);
    return value;
  } catch (error) {
    const line = error instanceof YAMLParseError ? `:${error.linePos?.[0].line}` : "";
    throw new AgentError("config", `${path}${line}: ${reasonOf(error)}`);
  }
}

export async function parseJsonWithComments(text: string, path: string): Promise<unknown> {
  const { printParseErrorCode, stripComments, visit } = await import("jsonc-parser");
  function onError(code: number, _offset: number, _length: number, line: number): never {
    const reason = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new AgentError("config", `${path}:${line + 1}: ${reason}\n  ${text.split("\n")[line]?.trim().slice(0, 120)}`);
  }
  try {
    visit(text, { onError }, { allowTrailingComma: true, allowEmptyContent: true });
    const plain = stripComments(text).replace(STRING_OR_TRAILING_COMMA, "$1").trim();
    return plain ? readJson(plain) : undefined;
  } catch (error) {
    throw error instanceof AgentError ? error : new AgentError("config", `${path}: ${reasonOf(error)}`);
  }
}
