// What a run did, for the person who is to approve its undo.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { counted, createMask, diffOf, shorten } from "#plugin-api";
import { type Change, type Edit, isMove } from "./change.ts";
import { secretsIn } from "./fingerprints.ts";
import { hasSameContent, type Snapshot } from "./snapshot.ts";
import { shownPath, type Undo } from "./undo.ts";

const MOST_SHOWN = 40;
const LARGEST_COMPARED = 2 ** 24;
const LONGEST_DIFF = 4000;

function textOf(snapshot: Snapshot | null, { runs }: Undo, source?: string): string | undefined {
  if (!snapshot) return "";
  const path = source ?? runs.find(({ copies }) => copies.has(snapshot.hash))?.copies.pathOf(snapshot.hash);
  const text = path && Bun.file(path).size <= LARGEST_COMPARED ? readFileSync(path, "utf8") : undefined;
  return text?.includes("\0") ? undefined : text;
}

async function diffFor(step: Edit, undo: Undo): Promise<string | undefined> {
  if (hasSameContent(step.before, step.after)) return undefined;
  const [old, now] = [textOf(step.after, undo), textOf(step.before, undo, undo.plan.sources.get(step))];
  if (old === undefined || now === undefined || old === now) return undefined;
  // With room beyond the cut, since a secret that is cut short is no longer recognised.
  const preview = (await diffOf(old, now)).preview.slice(0, 2 * LONGEST_DIFF);
  const secrets = secretsIn(
    preview,
    undo.runs.flatMap(({ header }) => header.secrets ?? []),
  );
  return shorten(createMask(secrets)(preview), LONGEST_DIFF);
}

/** A step is the inverse of what the run did. */
async function describeStep(step: Change, undo: Undo): Promise<string> {
  const kind = isMove(step) ? step.kind : (step.before ?? step.after)?.kind;
  const nameOf = (path: string): string => `${shownPath(path)}${kind === "folder" ? "/" : ""}`;
  if (isMove(step)) return `${nameOf(step.path)} was moved to ${nameOf(step.from)}.`;
  const diff = await diffFor(step, undo);
  return `${nameOf(step.path)} was ${!step.after ? "made" : !step.before ? "removed" : "changed"}${diff ? `:\n${diff}` : "."}`;
}

export async function describeUndo(undo: Undo): Promise<string> {
  const { steps } = undo.plan;
  if (steps.length === 0) return "Its files are already as they were before it.";
  const whole = new Set(steps.flatMap((step) => (isMove(step) || (step.before && step.after) ? [] : step.path)));
  // Of a long list, a folder that came or went stands for all that is in it.
  const shown = steps.filter(({ path }) => steps.length <= MOST_SHOWN || !whole.has(dirname(path))).reverse();
  const parts = await Promise.all(shown.slice(0, MOST_SHOWN).map((step) => describeStep(step, undo)));
  const more = steps.length - parts.length;
  return [...parts, ...(more > 0 ? [`That and ${counted(more, "more change")} are taken back.`] : [])].join("\n");
}
