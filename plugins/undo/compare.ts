// Finds the moves and edits that lead from one scan to the next.
import { dirname, join, sep } from "node:path";
import type { Change } from "./change.ts";
import type { Entry, Scan } from "./scan.ts";
import { isSame } from "./snapshot.ts";
import { PathTree } from "./tree.ts";

type Node = PathTree<Entry | undefined>;

/** For each path of `after`, where its file or folder was before, if it was there at all. */
export function originsOf(before: Scan, after: Scan): Map<string, string> {
  const hasStayed = (path: string): boolean => before.get(path)?.id === after.get(path)?.id;
  const gone = Map.groupBy(
    before.keys().filter((path) => !hasStayed(path)),
    (path) => before.get(path)?.id,
  );
  const origins = new Map<string, string>();
  for (const [path, { id }] of after) {
    const origin = hasStayed(path) ? path : gone.get(id)?.shift();
    if (origin) origins.set(path, origin);
  }
  return origins;
}

/** It turns a model of `before` into `after`, outer paths first, so each change can be made when its turn comes. */
export function changesBetween(before: Scan, after: Scan, time: number): Change[] {
  const changes: Change[] = [];
  const tree: Node = new PathTree<Entry | undefined>(undefined, () => undefined);
  for (const [path, entry] of before) tree.at(path).value = entry;
  const sources = new Map([...originsOf(before, after)].map(([path, origin]) => [path, tree.at(origin)]));
  const destinations = new Map([...sources].map(([path, node]) => [node, path]));
  const placed = new Set<Node | undefined>();

  function move(node: Node, path: string): void {
    changes.push({ path, from: node.path, kind: (node.value as Entry).snapshot.kind, time });
    node.replace(tree.at(path), undefined);
  }

  function remove(node: Node): void {
    if (node.value) changes.push({ path: node.path, before: node.value.snapshot, after: null, time });
    node.value = undefined;
  }

  /** What is still needed goes to its own place if that is ready, and else aside, as in a swap. */
  function vacate(node: Node): void {
    const [{ path }, inside] = [node, [...node.upward()]];
    if (!inside.some((one) => destinations.has(one))) return void inside.forEach(remove);
    const own = destinations.get(node);
    const isReady =
      own &&
      !own.startsWith(path + sep) &&
      !tree.at(own).value &&
      (placed.has(tree.at(own).parent) || !after.has(dirname(own)));
    move(node, isReady ? own : join(dirname(path), `.agent-moving-${time}-${changes.length}`));
  }

  for (const [path, entry] of [...after].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const [source, present] = [sources.get(path), tree.at(path)];
    const isRewritten = !source && !destinations.has(present) && present.value?.snapshot.kind === entry.snapshot.kind;
    if (source !== present && !isRewritten && present.value) vacate(present);
    if (source && source !== present) move(source, path);
    const node = tree.at(path);
    const old = node.value ? { ...node.value.snapshot, ...(source && { hardLink: undefined }) } : null;
    const partsLinks = old?.hardLink !== undefined || undefined;
    if (partsLinks || !isSame(old, entry.snapshot))
      changes.push({ path, before: old, after: entry.snapshot, time, partsLinks });
    node.value = entry;
    placed.add(node);
  }
  const isUnlisted = (node?: Node): boolean =>
    !!node && (placed.has(node) ? !!node.value?.isUnlisted : isUnlisted(node.parent));
  for (const node of tree.upward())
    if (!placed.has(node) && (node.value?.rank !== "near" || !isUnlisted(node))) remove(node);
  return changes;
}
