import { mkdirSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { writeDraft } from "../../plugins/lib/disk/drafts.ts";
import { AgentError, type ErrorCode, messageOf } from "../base/errors.ts";

/** "no such file or directory" rather than the runtime's "ENOENT: ..., open '...'". */
export function systemReason(error: unknown): string {
  // Loaded here, since every run imports this file and few fail.
  const { getSystemErrorMap }: typeof import("node:util") = require("node:util");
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

/** Writes one of our own files in one step. Its owner alone may read it. */
export function writePrivately(path: string, text: string, folderVariable = "XDG_STATE_HOME"): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    renameSync(writeDraft(path, text, 0o600), path);
  } catch (error) {
    throw new AgentError(
      "config",
      `Cannot write ${path}: ${systemReason(error)}. ${folderVariable} moves that folder.`,
    );
  }
}

export const foldersAbove = (path: string): string[] =>
  path === dirname(path) ? [] : [dirname(path), ...foldersAbove(dirname(path))];
