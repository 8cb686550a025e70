// One thing that happened to one path. A run is a list of these in order, and its undo is their inverses in reverse.
import { isSame, type Kind, type Snapshot } from "./snapshot.ts";

interface Common {
  path: string;
  /** When its call began, in milliseconds. */
  time: number;
  /** It was seen only long after a kill, so it may be someone else's. Its copy is kept, but undo leaves it alone. */
  isUncertain?: boolean;
}

/** A file, a link or a whole folder was renamed to `path`. */
export interface Move extends Common {
  from: string;
  kind: Kind;
}

/** Null stands for nothing. Both sides are of one kind, and a folder is empty when it is made or removed. */
export interface Edit extends Common {
  before: Snapshot | null;
  after: Snapshot | null;
  /** The path came to name another file, while the old one kept its other names. */
  partsLinks?: boolean;
}

export type Change = Move | Edit;

export const isMove = (change: Change): change is Move => "from" in change;

export const pathsOf = (change: Change): string[] => (isMove(change) ? [change.from, change.path] : [change.path]);

export const inverseOf = (change: Change): Change =>
  isMove(change)
    ? { ...change, from: change.path, path: change.from }
    : { ...change, before: change.after, after: change.before };

/** Several edits of one file in a row become one, so that the versions between them need no copies. Not so where it has other names, whose edits come between. */
export function merged(changes: Change[]): Change[] {
  const all: Change[] = [];
  const latest = new Map<string, Edit>();
  for (const change of changes) {
    const earlier = latest.get(change.path);
    if (isMove(change) || change.isUncertain) {
      latest.clear();
      all.push(change);
    } else if (
      earlier?.after?.kind === "file" &&
      change.after &&
      !change.before?.hasOtherNames &&
      isSame(earlier.after, change.before)
    )
      earlier.after = change.after;
    else {
      const copy = { ...change };
      latest.set(change.path, copy);
      all.push(copy);
    }
  }
  return all.filter((change) => isMove(change) || change.partsLinks || !isSame(change.before, change.after));
}
