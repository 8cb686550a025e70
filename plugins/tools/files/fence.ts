import { lstatSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { realPath } from "../../lib/disk/real-path.ts";
import { inRealFolder, isPrivateName, partsBelow, placesAmong, statsOf, targetOf } from "../../lib/local-files.ts";

export interface Entry {
  path: string;
  isFolder: boolean;
}

/** Holds every path inside some folders, links followed. */
export class Fence {
  private constructor(
    readonly roots: string[],
    private readonly showsPrivate: boolean,
  ) {}

  static around(folders: string[], showsPrivate: boolean): Fence {
    return new Fence(folders.map(realPath), showsPrivate);
  }

  /** The real path for one that the model gave. */
  locate(given: string): string {
    const candidates = placesAmong(this.roots, given);
    const reals = candidates.map(targetOf);
    const inside = reals.find((path) => path && this.#holds(path));
    if (inside && this.#shows(inside)) return inside;
    if (inside) throw new Error(`${given} is a dotfile or a key file, and those are not shown.`);
    if (reals[0] || !this.#holds(candidates[0] as string)) {
      throw new Error(`${given} is outside the allowed folders. Use a relative path; "." is ${this.roots[0]}.`);
    }
    throw new Error(`There is no file ${given}.`);
  }

  /** The path of an entry that is to be made, moved or removed. It need not be there, and if it is a link it is not followed. */
  locateEntry(given: string): string {
    const candidates = placesAmong(this.roots, given);
    // Of the readings, the one that leaves the least to be made.
    const missing = (path: string): number =>
      lstatSync(path, { throwIfNoEntry: false }) ? 0 : 1 + missing(dirname(path));
    const [chosen = candidates[0] as string] = candidates
      .filter((path) => this.#holds(path))
      .sort((a, b) => missing(a) - missing(b));
    const path = inRealFolder(chosen);
    if (!this.#holds(path) || this.roots.includes(path))
      throw new Error(`${given} is outside the allowed folders. Use a relative path; "." is ${this.roots[0]}.`);
    if (!this.#shows(path)) throw new Error(`${given} is a dotfile or a key file, and those are not changed.`);
    return path;
  }

  /** The path to show the model, which `locate` takes back. */
  display(path: string): string {
    const [root, ...others] = this.roots;
    return root && others.length === 0 ? relative(root, path) || "." : path;
  }

  async entries(folder: string): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const name of (await readdir(folder)).sort()) {
      const path = join(folder, name);
      const target = targetOf(path);
      if (!target || !this.#shows(target) || (!this.showsPrivate && isPrivateName(basename(path)))) continue;
      // One that has gone meanwhile must not take the whole listing with it.
      const stats = statsOf(target);
      if (stats?.isFile() || stats?.isDirectory()) entries.push({ path, isFolder: stats.isDirectory() });
    }
    return entries;
  }

  /** Every file at or below a path that is not ignored, by default by git. A linked folder is not entered, since it may lead in a circle. */
  async *walk(
    top: string,
    onIgnored?: (path: string) => void,
    rule?: (path: string, isFolder: boolean) => boolean,
  ): AsyncGenerator<string> {
    if ((await stat(top)).isFile()) return yield top;
    const isIgnored = rule ?? (await import("../../lib/ignored-files.ts")).ignoredBelow(top);
    const entriesOf = async (folder: string): Promise<Entry[]> =>
      (await this.entries(folder).catch(() => [])).reverse();
    const left = await entriesOf(top);
    for (let entry = left.pop(); entry; entry = left.pop()) {
      const { path, isFolder } = entry;
      if (isIgnored(path, isFolder)) onIgnored?.(path);
      else if (!isFolder) yield path;
      else if (basename(path) !== "node_modules" && targetOf(path) === path)
        for (const inner of await entriesOf(path)) left.push(inner);
    }
  }

  #holds(path: string): boolean {
    return this.roots.some((root) => partsBelow(root, path));
  }

  #shows(path: string): boolean {
    return this.roots.some((root) =>
      partsBelow(root, path)?.every((part) => this.showsPrivate || !isPrivateName(part)),
    );
  }
}
