import { mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { getSystemErrorMap } from "node:util";
import { AgentError, type ErrorCode, messageOf } from "../base/errors.ts";

/** "no such file or directory" rather than the runtime's "ENOENT: ..., open '...'". */
export function systemReason(error: unknown): string {
  return getSystemErrorMap().get((error as { errno?: number }).errno ?? 0)?.[1] ?? messageOf(error);
}

export async function readText(path: string, code: ErrorCode): Promise<string> {
  try {
    return await new Blob([await Bun.file(path).arrayBuffer()]).text();
  } catch (error) {
    throw new AgentError(code, `Cannot read ${path}: ${systemReason(error)}.`);
  }
}

export function kindOfPath(path: string): "folder" | "file" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}

/** Replaces the file in one step, readable by its owner alone. */
export function writePrivately(path: string, text: string, folderVariable = "XDG_STATE_HOME"): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, text, { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    throw new AgentError(
      "config",
      `Cannot write ${path}: ${systemReason(error)}. ${folderVariable} moves that folder.`,
    );
  }
}
