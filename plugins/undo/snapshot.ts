// What is at a path, in a form that can be compared and put back.
import { createHash } from "node:crypto";
import { closeSync, fstatSync, lstatSync, openSync, readlinkSync, readSync, type Stats } from "node:fs";
import { type Metadata, metadataOf } from "../lib/disk/metadata.ts";
import { hasLog, isDatabaseHeader, withBackup, withoutCounters } from "./database.ts";

export type Kind = "file" | "folder" | "link";

export interface Digest {
  /** The SHA-256 of a file's bytes, which names its copy. */
  hash?: string;
  /** Of an SQLite database: a hash that is the same for the database and for its backup. */
  pages?: string;
}

export interface Snapshot extends Metadata, Digest {
  kind: Kind;
  size?: number;
  /** Where a link leads. */
  target?: string;
  hasOtherNames?: boolean;
  /** Of a file with several names: one more in the store, through which undo joins them again. */
  hardLink?: string;
}

const PIECE_BYTES = 2 ** 20;

export function linkStatsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A device, a socket or a pipe has none, since it cannot be put back. */
export const kindOf = (stats?: Stats): Kind | undefined =>
  stats?.isFile() ? "file" : stats?.isDirectory() ? "folder" : stats?.isSymbolicLink() ? "link" : undefined;

/** It stays the same through a rename. A disk gives an inode out again at once, so its time of birth belongs to it. */
export const identityOf = ({ dev, ino, birthtimeMs, mtimeMs }: Stats): string =>
  `${dev}:${ino}:${birthtimeMs || mtimeMs}`;

/** Each piece is valid until the next. */
export function* piecesOf(path: string): Generator<Buffer> {
  const file = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(Math.min(fstatSync(file).size + 1, PIECE_BYTES));
    for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer))
      yield buffer.subarray(0, length);
  } finally {
    closeSync(file);
  }
}

/** `write` hears each piece, so that a copy needs no second reading. */
export function digestOf(path: string, write?: (piece: Buffer) => void): Digest {
  const bytes = createHash("sha256");
  let pages: typeof bytes | undefined;
  let isFirst = true;
  for (const piece of piecesOf(path)) {
    if (isFirst && isDatabaseHeader(piece)) pages = createHash("sha256");
    pages?.update(isFirst ? withoutCounters(piece) : piece);
    bytes.update(piece);
    write?.(piece);
    isFirst = false;
  }
  return { hash: bytes.digest("hex"), pages: pages?.digest("hex") };
}

/** Reads a file's content. A database that is in use is read through SQLite, since some of it is in its log. */
export const readContent = async (path: string, read: (path: string) => Digest = digestOf): Promise<Digest> =>
  hasLog(path) ? withBackup(path, read) : read(path);

/** All but a file's content. */
export function outlineOf(path: string, stats: Stats, kind: Kind): Snapshot {
  const own =
    kind === "file"
      ? { size: stats.size, hasOtherNames: stats.nlink > 1 || undefined }
      : kind === "link"
        ? { target: readlinkSync(path) }
        : {};
  return { kind, ...metadataOf(path, stats), ...own };
}

/** Null stands for nothing. A file that was not read is known by its size and date. */
export function hasSameContent(a: Snapshot | null, b: Snapshot | null): boolean {
  if (!a || !b || a.kind !== b.kind) return a === b;
  if (a.kind !== "file") return a.target === b.target;
  if (a.pages && b.pages) return a.pages === b.pages;
  return a.hash && b.hash ? a.hash === b.hash : a.size === b.size && a.mtimeMs === b.mtimeMs;
}

/** The fields of `wanted` that differ from `other`. One that either does not know is left out, and so is the date. */
export function metadataDifference(wanted: Snapshot, other: Snapshot): Metadata {
  const differing = (["mode", "uid", "gid", "attributes"] as const).filter(
    (key) => wanted[key] !== undefined && other[key] !== undefined && !Bun.deepEquals(wanted[key], other[key]),
  );
  return Object.fromEntries(differing.map((key) => [key, wanted[key]]));
}

export const isSame = (a: Snapshot | null, b: Snapshot | null): boolean =>
  hasSameContent(a, b) && (!a || !b || Object.keys(metadataDifference(a, b)).length === 0);
