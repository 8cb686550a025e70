// What a file has beside its bytes.
import { chmodSync, lchownSync, lstatSync, lutimesSync, type Stats } from "node:fs";

export interface Metadata {
  mode?: number;
  uid?: number;
  gid?: number;
  /** Extended attributes, the ACL among them. */
  attributes?: Record<string, string>;
  mtimeMs?: number;
}

const PERMISSIONS = 0o7777;

export const CAN_COPY_ATTRIBUTES = process.platform === "linux";

/** Required late, since it opens a system library. */
const linux = (): typeof import("./attributes.ts") => require("./attributes.ts");

export function metadataOf(path: string, { mode, uid, gid, mtimeMs }: Stats): Metadata {
  return {
    mode: mode & PERMISSIONS,
    uid,
    gid,
    mtimeMs,
    attributes: CAN_COPY_ATTRIBUTES ? linux().readAttributes(path) : {},
  };
}

function isAllowed(change: () => void): boolean {
  try {
    change();
    return true;
  } catch {
    return false;
  }
}

/** Sets the fields that are given, and says whether all of them could be set. Only root may give a file away. */
export function setMetadata(path: string, { mode, uid, gid, attributes, mtimeMs }: Metadata): boolean {
  const stats = lstatSync(path);
  const hasOwner = (uid ?? stats.uid) === stats.uid && (gid ?? stats.gid) === stats.gid;
  // In this order, since a new owner clears the setuid bit, and a new ACL changes the mode.
  return [
    hasOwner || isAllowed(() => lchownSync(path, uid ?? stats.uid, gid ?? stats.gid)),
    !attributes || !CAN_COPY_ATTRIBUTES || linux().writeAttributes(path, attributes),
    mode === undefined ||
      stats.isSymbolicLink() ||
      (lstatSync(path).mode & PERMISSIONS) === (mode & PERMISSIONS) ||
      isAllowed(() => chmodSync(path, mode & PERMISSIONS)),
    mtimeMs === undefined || isAllowed(() => lutimesSync(path, stats.atime, mtimeMs / 1000)),
  ].every(Boolean);
}
