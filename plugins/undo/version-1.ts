// Reads a journal of format 1, which had a line for what was at a path before a call, and one for what was there after it.
import type { JsonObject } from "#plugin-api";
import type { Edit } from "./change.ts";
import { digestOf, isSame, kindOf, linkStatsOf, outlineOf, type Snapshot } from "./snapshot.ts";
import type { Line } from "./store.ts";

type OldLine = { path: string; before: Snapshot | null; time: string } | { path: string; after: Snapshot | null };
type OpenEdit = Omit<Edit, "after"> & { after?: Snapshot | null };

/** That format cannot tell when a run was killed, so what changed this soon after its call began counts as its work. */
const LONGEST_CALL_MS = 60_000;

function netEdits(lines: OldLine[]): OpenEdit[] {
  const edits = new Map<string, OpenEdit>();
  for (const line of lines) {
    const known = edits.get(line.path);
    if ("after" in line) {
      if (known) known.after = line.after;
    } else if (!known || (known.after !== undefined && isSame(known.before, known.after)))
      edits.set(line.path, { path: line.path, before: line.before, time: Date.parse(line.time) });
    else {
      known.isUncertain ||= known.after !== undefined && !isSame(known.after, line.before);
      [known.after, known.time] = [undefined, Date.parse(line.time)];
    }
  }
  return [...edits.values()];
}

function closed(edit: OpenEdit): Edit {
  if (edit.after !== undefined) return edit as Edit;
  const stats = linkStatsOf(edit.path);
  const kind = kindOf(stats);
  if (!stats || !kind) return { ...edit, after: null };
  const after = { ...outlineOf(edit.path, stats, kind), ...(kind === "file" && digestOf(edit.path)) };
  return { ...edit, after, isUncertain: edit.isUncertain || stats.ctimeMs > edit.time + LONGEST_CALL_MS };
}

export function fromVersion1(lines: JsonObject[]): Line[] {
  const edits = netEdits(lines.filter((line) => "path" in line) as OldLine[])
    .map(closed)
    .filter(({ before, after }) => !isSame(before, after))
    .sort((a, b) => a.path.length - b.path.length);
  const time = edits.reduce((last, edit) => Math.max(last, edit.time), 0);
  const isReplaced = ({ before, after }: Edit): boolean => before?.kind !== after?.kind;
  const removals = edits.filter((edit) => edit.before && isReplaced(edit)).map((edit) => ({ ...edit, after: null }));
  const others = edits
    .filter(({ after }) => after)
    .map((edit) => (isReplaced(edit) ? { ...edit, before: null } : edit));
  const changes = [...removals.toReversed(), ...others].map((edit) => ({ ...edit, time }));
  const uncertain = edits.find(({ isUncertain }) => isUncertain);
  const gap = uncertain && `Something else has changed ${uncertain.path} too.`;
  return [{ call: "", tool: "", time, changes, gap }, ...(lines.filter((line) => !("path" in line)) as Line[])];
}
