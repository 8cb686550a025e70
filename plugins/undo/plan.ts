// Tries the steps of an undo on a model of the disk, so that it is refused before anything has changed.
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDraft } from "../lib/disk/drafts.ts";
import { type Change, type Edit, isMove, type Move } from "./change.ts";
import { SIDE_FILES } from "./database.ts";
import {
  hasSameContent,
  identityOf,
  isSame,
  kindOf,
  linkStatsOf,
  metadataDifference,
  outlineOf,
  readContent,
  type Snapshot,
} from "./snapshot.ts";
import { PathTree } from "./tree.ts";

/** All the names of one file have the same. */
interface Content {
  snapshot: Snapshot | null;
  /** Where its bytes are on the disk now, unless an earlier step brings them. */
  source?: string;
}

interface Place {
  /** Where it is on the disk now, if it is there. */
  real?: string;
  content?: Content;
}

export interface Plan {
  steps: Change[];
  /** For a step that takes a file away or overwrites it, where that file is now. */
  sources: Map<Change, string>;
  /** The paths that have changed since. */
  changed: string[];
  /** The first step turned out to have been made. */
  isFirstMade: boolean;
}

/** Git rewrites it whenever it is asked for the status. */
const CACHE = /[\\/]\.git[\\/]index$/;

const nothing = (): Place => ({ content: { snapshot: null } });

class Planner implements Plan {
  readonly steps: Change[] = [];
  readonly sources = new Map<Change, string>();
  readonly changed: string[] = [];
  isFirstMade = false;
  readonly #files = new Map<string, Content>();
  readonly #tree = new PathTree<Place>({ real: "" }, ({ real }, name) =>
    real === undefined ? nothing() : { real: join(real, name) },
  );

  #contentAt(path: string): Content {
    const { value } = this.#tree.at(path);
    if (value.content) return value.content;
    const stats = linkStatsOf(value.real as string);
    const kind = kindOf(stats);
    const content = {
      snapshot: stats && kind ? outlineOf(value.real as string, stats, kind) : null,
      source: value.real,
    };
    value.content = stats && kind === "file" ? this.#files.getOrInsert(identityOf(stats), content) : content;
    return value.content;
  }

  /** A link to a folder serves too, as where a renamed folder has left one. */
  #hasFolderFor(path: string): boolean {
    const { kind } = this.#contentAt(dirname(path)).snapshot ?? {};
    return kind === "folder" || kind === "link";
  }

  #isEmpty(folder: string): boolean {
    const { value, children } = this.#tree.at(folder);
    const names = [...children.keys(), ...(value.real ? readdirSync(value.real) : [])];
    const isLeftover = (name: string): boolean =>
      isDraft(name) || SIDE_FILES.some((ending) => name.endsWith(ending) && children.has(basename(name, ending)));
    return names.every((name) => isLeftover(name) || !this.#contentAt(join(folder, name)).snapshot);
  }

  move(step: Move, isCutShort: boolean): void {
    const [there, here] = [step.from, step.path].map((path) => this.#contentAt(path).snapshot?.kind);
    this.isFirstMade ||= isCutShort && !there;
    if (!there && here === step.kind) return;
    if (there !== step.kind || here || !this.#hasFolderFor(step.path))
      return void this.changed.push(here ? step.path : step.from);
    this.#tree.at(step.from).replace(this.#tree.at(step.path), nothing());
    this.steps.push(step);
  }

  /** A step that `isCutShort` may have written the bytes, and not yet the metadata. */
  async edit(step: Edit, isCutShort: boolean): Promise<void> {
    const { path, before: expected, after: wanted } = step;
    const [place, content] = [this.#tree.at(path).value, this.#contentAt(path)];
    const now = content.snapshot;
    if (now?.kind === "file" && !now.hash && content.source && (expected?.hash || wanted?.hash))
      Object.assign(now, await readContent(content.source));
    this.isFirstMade ||= isCutShort && hasSameContent(now, wanted);
    const isAsLeft =
      hasSameContent(now, expected) && (!now || !expected || metadataDifference(now, expected).mode === undefined);
    if (isSame(now, wanted) && !(isAsLeft && step.partsLinks) && !(isCutShort && now)) return;
    if (!isAsLeft && !(isCutShort && hasSameContent(now, wanted)) && !(CACHE.test(path) && now && wanted))
      return void this.changed.push(path);
    if (!now && !this.#hasFolderFor(path)) return void this.changed.push(dirname(path));
    // A folder that the run made stays if something else has been put in it.
    if (now?.kind === "folder" && !wanted && !this.#isEmpty(path)) return;
    // What the run has not changed of the owner and the attributes stays as it is now.
    const { uid, gid, attributes } = now ?? {};
    const after =
      wanted && now && expected && !isCutShort
        ? { ...wanted, uid, gid, attributes, ...metadataDifference(wanted, expected) }
        : wanted;
    const planned = { ...step, before: now, after };
    this.steps.push(planned);
    if (now?.kind === "file" && content.source) this.sources.set(planned, content.source);
    const source = hasSameContent(now, after) ? content.source : undefined;
    if (now && after && !step.partsLinks) Object.assign(content, { snapshot: after, source });
    else Object.assign(place, { real: undefined, content: { snapshot: after } });
  }
}

/** Leaves out the steps that someone has already made. `isResumed` says that a kill cut the first one short. */
export async function planOf(steps: Change[], isResumed = false): Promise<Plan> {
  const planner = new Planner();
  for (const [at, step] of steps.entries())
    if (isMove(step)) planner.move(step, isResumed && at === 0);
    else await planner.edit(step, isResumed && at === 0);
  return planner;
}
