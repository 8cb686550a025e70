import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, sep } from "node:path";
import { isObject, mapValues } from "../../base/json.ts";
import { kindOfPath } from "../../system/files.ts";
import { resolvePath } from "../../system/folders.ts";

export type Expand = (text: string) => string;

/** A value that the config asks for and that cannot be had. */
export class MissingValue extends Error {}

export function variable(name: string, fallback?: string): string {
  const value = fallback === undefined ? process.env[name] : process.env[name] || fallback;
  if (value === undefined) throw new MissingValue(`it needs the variable ${name}, which is not set.`);
  return value;
}

export function fileValue(path: string): string {
  if (kindOfPath(path) !== "file") throw new MissingValue(`it needs the file ${path}, which is missing.`);
  return readFileSync(path, "utf8").trim();
}

/** `${V}`, `${V:-default}`, `${env:V}` and the editors' own. A bare `$V` is left alone. */
export function bracedVariables(workspace: string): Expand {
  const editors = new Map(
    Object.entries({
      workspaceFolder: workspace,
      // Of a workspace with several folders, only the one that holds the file is known.
      [`workspaceFolder:${basename(workspace)}`]: workspace,
      workspaceRoot: workspace,
      workspaceFolderBasename: basename(workspace),
      userHome: homedir(),
      pathSeparator: sep,
      "/": sep,
    }),
  );
  return (text) =>
    text.replace(/\$\{([^{}]+)\}/g, (whole, inner: string) => {
      if (/^(input|command|config|workspaceFolder(Basename)?):/.test(inner) && !editors.has(inner))
        throw new MissingValue(`only its editor can fill in ${whole}. Write its value, or \${env:NAME}, instead.`);
      if (inner.startsWith("file:")) return fileValue(resolvePath(workspace, inner.slice("file:".length)));
      const [, name, fallback] = /^(?:env:(?:\/\/)?)?(\w+)(?::-(.*))?$/s.exec(inner) ?? [];
      return editors.get(inner) ?? (name ? variable(name, fallback) : whole);
    });
}

/** Expands after parsing, so that a variable's value can never change the file's structure. */
export function expandAll<T>(value: T, expand: Expand): T {
  if (typeof value === "string") return expand(value) as T;
  if (Array.isArray(value)) return value.map((item) => expandAll(item, expand)) as T;
  return isObject(value) ? (mapValues(value, (item) => expandAll(item, expand)) as T) : value;
}
