// What a call did, found by looking at its scope again.
import { fstatSync, readdirSync } from "node:fs";
import { type Change, type Edit, isMove } from "./change.ts";
import { type Checkpoint, named } from "./checkpoint.ts";
import { changesBetween, originsOf } from "./compare.ts";
import { isUntouched, type Scan, scan, tickMs } from "./scan.ts";
import { hasSameContent, identityOf, readContent } from "./snapshot.ts";
import type { CallLine } from "./store.ts";

/** Such as the file that stdout or `--out` goes to. */
function ownOpenFiles(): Set<string> {
  const descriptors = process.platform === "win32" ? ["1", "2"] : readdirSync("/dev/fd");
  return new Set(
    descriptors.flatMap((descriptor) => {
      try {
        const stats = fstatSync(Number(descriptor));
        return stats.isFile() ? identityOf(stats) : [];
      } catch {
        return [];
      }
    }),
  );
}

/** Reads the files that may differ from what they were. */
async function scanAgain({ scope, before }: Checkpoint): Promise<Scan> {
  const after = scan(scope.roots, before);
  const origins = originsOf(before, after);
  const own = ownOpenFiles();
  for (const [path, entry] of after) {
    const old = before.get(origins.get(path) ?? "");
    if (entry.snapshot.kind !== "file") continue;
    if (old && (isUntouched(old, entry) || (entry.rank === "near" && own.has(entry.id))))
      entry.snapshot = { ...old.snapshot, hardLink: undefined };
    // With no copy, a large file that was only moved is not worth reading.
    else if (!old || old.snapshot.hash || old.version !== entry.version) {
      const digest = await readContent(path).catch(() => ({}));
      Object.assign(entry.snapshot, digest);
      // A database's size and date say nothing of its log.
      if (old && !old.snapshot.hash) old.snapshot.mtimeMs = undefined;
    }
  }
  return after;
}

/** What looks new but may be the only copy: it was moved here from a place that was not watched, or from another disk. */
function arrivals(edits: Edit[], lost: Edit[], { before, start }: Checkpoint, after: Scan): Edit[] {
  const known = new Set(before.values().map(({ id }) => id));
  const lostSizes = new Set(lost.map(({ before }) => before?.size));
  return edits.filter((edit) => {
    const entry = !edit.before && after.get(edit.path);
    if (!entry) return false;
    const isOlder = entry.birthtimeMs > 0 && entry.birthtimeMs < start - tickMs(entry.birthtimeMs);
    return (isOlder && !known.has(entry.id)) || (entry.snapshot.kind === "file" && lostSizes.has(entry.snapshot.size));
  });
}

/** Those that have only been moved, with a folder above them, hide nothing. */
function unlistedFolders(before: Scan, after: Scan): string[] {
  const origins = originsOf(before, after);
  const moved = new Set([...origins].flatMap(([path, origin]) => (path === origin ? [] : [path, origin])));
  return [
    ...new Set([...before, ...after].flatMap(([path, { isUnlisted }]) => (isUnlisted && !moved.has(path) ? path : []))),
  ];
}

/** A call that wrote the same bytes again, or made a folder that was there, has been seen at its work. */
const hasActedInVain = ({ scope, before }: Checkpoint, after: Scan): boolean =>
  scope.kind === "paths" &&
  scope.roots.some(({ path }) => {
    const [old, now] = [before.get(path), after.get(path)];
    return (
      now && (old?.version !== now.version || old.id !== now.id || (scope.isLocal && now.snapshot.kind === "folder"))
    );
  });

/** Gives the call's line for the journal, and the scan. What changed after the `deadline` may be someone else's work. */
export async function outcomeOf(checkpoint: Checkpoint, deadline = Infinity): Promise<{ line: CallLine; after: Scan }> {
  const { line, scope, before } = checkpoint;
  const after = await scanAgain(checkpoint);
  const all = changesBetween(before, after, line.time);
  const edits = all.flatMap((change) => (isMove(change) ? [] : change));
  const lost = edits.filter(
    ({ before, after }) => before?.kind === "file" && !before.hash && !hasSameContent(before, after),
  );
  const arrived = arrivals(edits, lost, checkpoint, after);
  const left = new Set<Change>([...lost, ...arrived]);
  const changes = all.filter((change) => !left.has(change));
  const late = changes.filter(({ path }) => (after.get(path)?.ctimeMs ?? 0) > deadline);
  for (const change of late) change.isUncertain = true;

  const unlisted = unlistedFolders(before, after);
  const listed = (some: Change[]): string =>
    named(
      some.map(({ path }) => path),
      "path",
    );
  const gaps = [
    lost.length > 0 && `No copy could be kept of ${listed(lost)}.`,
    arrived.length > 0 && `${listed(arrived)} came from a place that was not watched.`,
    late.length > 0 && `It was killed during a call, and ${listed(late)} changed later.`,
    unlisted.length > 0 && `What is in ${named(unlisted, "folder")} could not be watched.`,
    changes.length > 0 && scope.kind === "open" && `${line.tool} may have done more than change files.`,
  ].filter(Boolean);
  if (gaps.length > 0 || changes.length > 0 || scope.kind === "own" || hasActedInVain(checkpoint, after))
    return { line: { ...line, changes, gap: gaps.join(" ") || undefined }, after };
  const gap = `${line.tool} changed no file that was watched, and what else it did cannot be taken back.`;
  return { line: { ...line, changes, gap, sawNothing: true, isCommand: scope.kind === "command" }, after };
}
