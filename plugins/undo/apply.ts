// Makes one step of an undo on the disk. Whatever it takes away is in the store by then.
import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { draftOf, removeDrafts, writeDraft } from "../lib/disk/drafts.ts";
import { type Metadata, setMetadata } from "../lib/disk/metadata.ts";
import { writeWhole } from "../lib/disk/write-whole.ts";
import { type Change, type Edit, isMove } from "./change.ts";
import type { Copies } from "./copies.ts";
import { restoreDatabase, SIDE_FILES } from "./database.ts";
import { digestOf, hasSameContent, linkStatsOf, piecesOf, type Snapshot } from "./snapshot.ts";

export interface Sources {
  /** The undo's own, with all the bytes that it writes. */
  own: Copies;
  /** Those of the runs that it takes back, with their hard links. */
  others: Copies[];
}

const OWNER_WRITES = 0o200;

const metadataIn = ({ mode, uid, gid, attributes, mtimeMs }: Snapshot): Metadata =>
  Object.fromEntries(
    Object.entries({ mode, uid, gid, attributes, mtimeMs }).filter(([, value]) => value !== undefined),
  );

function hasNoNameOutside(kept: string, all: Copies[]): boolean {
  const { ino, nlink } = statSync(kept);
  const inStore = all.flatMap((copies) => readdirSync(copies.folder).map((name) => copies.pathOf(name)));
  return inStore.filter((path) => linkStatsOf(path)?.ino === ino).length === nlink;
}

/** Gives the path back to the file that still has its other names, unless someone else has changed that since. */
function relink(path: string, { hardLink, hash }: Snapshot, { own, others }: Sources): boolean {
  const kept = others.find((copies) => copies.has(hardLink))?.pathOf(hardLink);
  const present = kept && digestOf(kept).hash;
  if (!kept || !(own.has(present) || hasNoNameOutside(kept, others))) return false;
  // The run itself has changed it through another name.
  if (present !== hash) writeWhole(kept, piecesOf(own.pathOf(hash)));
  linkSync(kept, draftOf(path));
  renameSync(draftOf(path), path);
  // A rename does nothing where both names are of one file.
  rmSync(draftOf(path), { force: true });
  return true;
}

async function putFile({ path, before: now, partsLinks }: Edit, wanted: Snapshot, sources: Sources): Promise<boolean> {
  const [copy, metadata] = [sources.own.pathOf(wanted.hash), metadataIn(wanted)];
  if (relink(path, wanted, sources)) return setMetadata(path, metadata);
  if (partsLinks) {
    const draft = writeDraft(path, piecesOf(copy), 0o600);
    const isSet = setMetadata(draft, metadata);
    renameSync(draft, path);
    return isSet;
  }
  if (hasSameContent(now, wanted)) return setMetadata(path, metadata);
  if (now?.pages && wanted.pages) {
    await restoreDatabase(copy, path);
    return setMetadata(path, metadata);
  }
  const { mode = 0, uid } = linkStatsOf(path) ?? {};
  // A file's owner may always make it writable, and its mode is then put back with the rest.
  if (uid !== undefined && uid === process.getuid?.() && uid !== 0 && !(mode & OWNER_WRITES))
    chmodSync(path, mode | OWNER_WRITES);
  return writeWhole(path, piecesOf(copy), metadata);
}

/** Gives false if the owner or the attributes could not be put back. */
export async function apply(step: Change, sources: Sources): Promise<boolean> {
  const { path } = step;
  if (isMove(step)) {
    if (linkStatsOf(path)) throw Object.assign(new Error("something else is there"), { path });
    renameSync(step.from, path);
    return true;
  }
  const { before: now, after: wanted } = step;
  if (wanted?.kind === "file") {
    const isWhole = await putFile(step, wanted, sources);
    if (now?.pages && !wanted.pages) removeSideFiles(path);
    return isWhole;
  }
  if (wanted?.kind === "link") {
    symlinkSync(wanted.target as string, draftOf(path));
    renameSync(draftOf(path), path);
    return setMetadata(path, metadataIn(wanted));
  }
  if (wanted) {
    if (!existsSync(path)) mkdirSync(path, 0o700);
    return setMetadata(path, { ...metadataIn(wanted), mode: (wanted.mode ?? 0) | 0o700 });
  }
  if (now?.kind === "folder") {
    removeDrafts(path);
    rmdirSync(path);
  } else rmSync(path);
  if (now?.pages) removeSideFiles(path);
  return true;
}

/** What they held is in the database's backup. */
function removeSideFiles(path: string): void {
  for (const ending of SIDE_FILES) rmSync(path + ending, { force: true });
}

/** A folder gets its mode and date last, since filling it takes the right to write, and changes the date. */
export function finishFolders(steps: Change[]): void {
  const last = new Map(steps.map((step) => [step.path, step]));
  for (const step of [...last.values()].reverse())
    if (!isMove(step) && step.after?.kind === "folder" && linkStatsOf(step.path)?.isDirectory())
      setMetadata(step.path, metadataIn(step.after));
}
