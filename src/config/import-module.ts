import { createJiti } from "jiti/native";
import { AgentError, withOwnStack } from "../base/errors.ts";
import { kindOfPath } from "../system/files.ts";

/** A build error names its own file and line, which may lie in an import. */
export function describeLoadError(path: string, error: unknown): string {
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  const { position, message } = (cause ?? {}) as Partial<BuildMessage>;
  if (!position) return `${path}: ${withOwnStack(cause)}`;
  const file = kindOfPath(position.file) ? position.file : path;
  return `${file}:${position.line}:${position.column}: ${message}\n  ${position.lineText.trim()}`;
}

/** The default export of a user's TypeScript or JavaScript file. */
export async function importDefault(path: string): Promise<unknown> {
  if (kindOfPath(path) !== "file") throw new AgentError("config", `There is no file ${path}.`);
  // Only this very file: jiti would go on to try `${path}.js` and others, which nobody has trusted.
  const importMeta = { resolve: (id: string) => (id === path ? Bun.pathToFileURL(id).href : undefined) } as ImportMeta;
  const loaded: { default?: unknown } = await createJiti(path, { importMeta })
    .import<object>(path)
    // jiti reports a missing import as if the file itself were missing. The runtime's own error names the import.
    .catch((error) => (error?.code === "ERR_MODULE_NOT_FOUND" ? import(path) : Promise.reject(error)))
    .catch((error) => {
      throw new AgentError("config", describeLoadError(path, error));
    });
  if (loaded.default === undefined) throw new AgentError("config", `${path} has no \`export default\`.`);
  return loaded.default;
}
