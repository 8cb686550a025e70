import { extname } from "node:path";
import { AgentError, messageOf } from "../base/errors.ts";
import { MAX_JSON_DEPTH, numberFrom, readJson, requireShallow, TooDeep } from "../base/json.ts";
import { withoutTrailingCommas } from "../base/written-json.ts";
import { readText } from "../system/files.ts";

export const isCode = (path: string): boolean => /\.[cm]?[jt]sx?$/.test(path);

/** Reads JSON, which may have comments and trailing commas, or YAML. A file with no content is an empty object. */
export async function readDataFile(path: string): Promise<unknown> {
  const text = await readText(path, "config");
  const parse = /^\.ya?ml$/i.test(extname(path)) ? parseYaml : parseJsonWithComments;
  return (await parse(text, path)) ?? {};
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/** Both libraries recurse, so they overflow the stack before the depth can be checked. */
const reasonOf = (error: unknown): string =>
  /call stack/i.test(messageOf(error)) ? new TooDeep().message : messageOf(error).trimEnd();

const faultAt = (path: string, text: string, line: number, reason: string): AgentError =>
  new AgentError("config", `${path}:${line + 1}: ${reason}\n  ${text.split("\n")[line]?.trim().slice(0, 120)}`);

export async function parseYaml(text: string, path: string): Promise<unknown> {
  const { Lexer, parseDocument, visit, YAMLParseError } = await import("yaml");
  const source = text.replace(/\r\n?/g, "\n");
  try {
    // The library takes quadratic time over brackets that never close.
    let depth = 0;
    for (const token of new Lexer().lex(source)) {
      depth = Math.max(0, depth + Number(token === "{" || token === "[") - Number(token === "}" || token === "]"));
      if (depth > MAX_JSON_DEPTH) throw new TooDeep();
    }
    // The library would work out the place of every error, and only the first is told.
    const document = parseDocument(source, { merge: true, logLevel: "error", prettyErrors: false });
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
    if (!(error instanceof YAMLParseError)) throw new AgentError("config", `${path}: ${reasonOf(error)}`);
    throw faultAt(path, source, source.slice(0, error.pos[0]).split("\n").length - 1, reasonOf(error));
  }
}

export async function parseJsonWithComments(text: string, path: string): Promise<unknown> {
  const { printParseErrorCode, stripComments, visit } = await import("jsonc-parser");
  function onError(code: number, _offset: number, _length: number, line: number): never {
    const reason = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw faultAt(path, text, line, reason);
  }
  try {
    visit(text, { onError }, { allowTrailingComma: true, allowEmptyContent: true });
    const plain = withoutTrailingCommas(stripComments(text)).trim();
    return plain ? readJson(plain) : undefined;
  } catch (error) {
    throw error instanceof AgentError ? error : new AgentError("config", `${path}: ${reasonOf(error)}`);
  }
}
