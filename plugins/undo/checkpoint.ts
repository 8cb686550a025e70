// What is in a call's scope before it runs, with copies of the files.
import { counted, firstOf } from "#plugin-api";
import { type Copies, MOST_DURABLE } from "./copies.ts";
import { type Entry, isUntouched, type Scan, scan } from "./scan.ts";
import type { Root, Scope } from "./scope.ts";
import { readContent } from "./snapshot.ts";
import type { CallLine } from "./store.ts";

export interface Checkpoint {
  line: CallLine;
  scope: Scope;
  before: Scan;
  /** When the scan began. */
  start: number;
}

export const MOST_MIB = 256;
export const MOST_FILES = 10_000;
/** What a call does not name is seldom changed, so it gets less room, and no large file takes all of that. */
const NEAR = { bytes: 64 * 2 ** 20, largest: 16 * 2 ** 20, links: 100 };
const MOST_NAMED = 3;

const wantsCopy = ({ snapshot, rank }: Entry): boolean => snapshot.kind === "file" && rank !== "renamed";

export const named = (paths: string[], noun: string): string =>
  paths.length === 1 ? String(paths[0]) : `${counted(paths.length, noun)} (${firstOf(paths, MOST_NAMED)})`;

/** The files that there is room for. */
export function filesToCopy(entries: Scan): Set<string> {
  const chosen = new Set<string>();
  const left = { named: MOST_MIB * 2 ** 20, near: NEAR.bytes };
  for (const [path, entry] of entries) {
    const [budget, size] = [entry.rank === "near" ? "near" : "named", entry.snapshot.size ?? 0] as const;
    if (!wantsCopy(entry) || chosen.size >= MOST_FILES || size > left[budget]) continue;
    if (budget === "near" && size > NEAR.largest) continue;
    left[budget] -= size;
    chosen.add(path);
  }
  return chosen;
}

/** The copies of an `earlier` scan serve again. `onFailure` hears of a required file that could not be copied. */
export async function scanWithCopies(
  roots: Root[],
  copies: Copies,
  earlier: Scan | undefined,
  onFailure: (error: unknown) => void,
): Promise<Scan> {
  const before = scan(roots);
  let links = 0;
  for (const [at, path] of [...filesToCopy(before)].entries()) {
    const [entry, old] = [before.get(path) as Entry, earlier?.get(path)];
    const { snapshot } = entry;
    const isNamed = entry.rank !== "near";
    try {
      const { hash, pages } =
        old && isUntouched(old, entry) && copies.has(old.snapshot.hash)
          ? old.snapshot
          : await readContent(path, (file) => copies.keep(file, isNamed && at < MOST_DURABLE));
      Object.assign(snapshot, {
        hash,
        pages,
        hardLink: snapshot.hasOtherNames && (isNamed || ++links <= NEAR.links) ? copies.link(path) : undefined,
      });
    } catch (error) {
      if (entry.rank === "required") onFailure(error);
    }
  }
  return before;
}

/** What could not be put back if the call were to change it. */
export function uncovered(before: Scan): string | undefined {
  const paths = [...before].flatMap(([path, entry]) =>
    entry.isUnlisted || (wantsCopy(entry) && !entry.snapshot.hash) ? path : [],
  );
  return paths.length > 0 ? `No copy could be kept of ${named(paths, "path")}.` : undefined;
}
