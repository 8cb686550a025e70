// What .gitignore says of the files below a folder.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";

function rulesIn(folder: string): Ignore | undefined {
  try {
    return ignore({ ignorecase: false, allowRelativePaths: true }).add(
      readFileSync(join(folder, ".gitignore"), "utf8"),
    );
  } catch {
    return undefined;
  }
}

const foldersAbove = (path: string): string[] =>
  path === dirname(path) ? [] : [dirname(path), ...foldersAbove(dirname(path))];

/** The rules of the repository around `root` hold too, unless they ignore `root` itself, which the user has asked for. */
export function ignoredBelow(root: string): (path: string, isFolder: boolean) => boolean {
  const known = new Map<string, Ignore | undefined>();
  /** The nearest file that speaks of the path decides. */
  function isIgnored(path: string, isFolder: boolean, top: string): boolean {
    for (const folder of foldersAbove(path).filter(({ length }) => length >= top.length)) {
      if (!known.has(folder)) known.set(folder, rulesIn(folder));
      const verdict = known.get(folder)?.test(relative(folder, path).replaceAll(sep, "/") + (isFolder ? "/" : ""));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }
  const repository = [root, ...foldersAbove(root)].find((folder) => existsSync(join(folder, ".git"))) ?? root;
  const top = isIgnored(root, true, repository) ? root : repository;
  return (path, isFolder) => isIgnored(path, isFolder, top);
}
