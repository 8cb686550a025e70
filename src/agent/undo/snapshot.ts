// What is at a path, in a form that can be compared and put back.
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { join } from "node:path";

/** Null where there is nothing. A file's bytes are kept under their hash. */
export type Snapshot =
  | { kind: "file"; hash: string; mode: number }
  | { kind: "folder"; mode: number }
  | { kind: "link"; target: string }
  | null;

const PERMISSIONS = 0o7777;

export const hashOf = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

/** `keep` gets a file's bytes. A device or a pipe cannot be put back, and counts as nothing. */
export function snapshotOf(path: string, keep?: (hash: string, bytes: Uint8Array) => void): Snapshot {
  const stats = linkStatsOf(path);
  if (stats?.isSymbolicLink()) return { kind: "link", target: readlinkSync(path) };
  if (stats?.isDirectory()) return { kind: "folder", mode: stats.mode & PERMISSIONS };
  if (!stats?.isFile()) return null;
  const bytes = readFileSync(path);
  const hash = hashOf(bytes);
  keep?.(hash, bytes);
  return { kind: "file", hash, mode: stats.mode & PERMISSIONS };
}

export function linkStatsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

export const isSame = (a: Snapshot | undefined, b: Snapshot | undefined): boolean => Bun.deepEquals(a, b);

/** A path and all that is below it. No link is followed. */
export function* treeOf(path: string): Generator<string> {
  yield path;
  if (linkStatsOf(path)?.isDirectory()) for (const name of readdirSync(path)) yield* treeOf(join(path, name));
}
