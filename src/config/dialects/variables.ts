import { homedir } from "node:os";
import { basename, sep } from "node:path";
import { isObject, mapValues } from "../../core/json.ts";

export type Expand = (text: string) => string;

/** A value that the config asks for and that cannot be had. */
export class MissingValue extends Error {}

export function variable(name: string, fallback?: string): string {
  const value = fallback === undefined ? process.env[name] : process.env[name] || fallback;
  if (value === undefined) throw new MissingValue(`it needs the variable ${name}, which is not set.`);
  return value;
}

/** `${V}`, `${V:-default}`, `${env:V}` and the editors' own. A bare `$V` is left alone unless `bareToo` is set. */
export function bracedVariables(workspace: string, bareToo = false): Expand {
  const editors = new Map(
    Object.entries({
      workspaceFolder: workspace,
      workspaceFolderBasename: basename(workspace),
      userHome: homedir(),
      pathSeparator: sep,
      "/": sep,
    }),
  );
  return (text) =>
    text.replace(/\$\{([^{}]+)\}|\$([A-Za-z_]\w*)/g, (whole, inner?: string, bare?: string) => {
      if (inner === undefined) return bareToo && bare ? variable(bare) : whole;
      if (inner.startsWith("input:"))
        throw new MissingValue(`only its editor can fill in ${whole}. Write \${env:NAME} instead.`);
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
