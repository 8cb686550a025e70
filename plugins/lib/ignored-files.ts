// Which of the files below a folder git ignores.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";

/** Git is asked, since its config may include other files. Without git, the files are in their usual places. */
function excludeFilesOf(repository: string): string[] {
  const ask = (...words: string[]): string =>
    Bun.which("git")
      ? Bun.spawnSync(["git", ...words], { cwd: repository, stdin: "ignore" })
          .stdout.toString()
          .trim()
      : "";
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
  const files = [
    ask("config", "--path", "core.excludesFile") || usual,
    ask("rev-parse", "--git-path", "info/exclude") || ".git/info/exclude",
  ];
  return files.map((file) => resolve(repository, file));
}

function textOf(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** A later file's rule wins. */
function rulesIn(folder: string, hasExcludes: boolean): Ignore | undefined {
  const excludes = hasExcludes && existsSync(join(folder, ".git")) ? excludeFilesOf(folder) : [];
  const texts = [...excludes, join(folder, ".gitignore")].map(textOf).filter(Boolean);
  const rules = ignore({ ignorecase: false, allowRelativePaths: true });
  return texts.length > 0 ? texts.reduce((all, text) => all.add(text), rules) : undefined;
}

const foldersAbove = (path: string): string[] =>
  path === dirname(path) ? [] : [dirname(path), ...foldersAbove(dirname(path))];

/** The rules of the repository around `root` hold too, unless they ignore `root` itself, which the user has asked for. Without `hasExcludes`, only .gitignore counts. */
export function ignoredBelow(root: string, hasExcludes = true): (path: string, isFolder: boolean) => boolean {
  const known = new Map<string, Ignore | undefined>();
  /** The nearest file that speaks of the path decides. */
  function isIgnored(path: string, isFolder: boolean, top: string): boolean {
    for (const folder of foldersAbove(path).filter(({ length }) => length >= top.length)) {
      if (!known.has(folder)) known.set(folder, rulesIn(folder, hasExcludes));
      const verdict = known.get(folder)?.test(relative(folder, path).replaceAll(sep, "/") + (isFolder ? "/" : ""));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }
  const repository = [root, ...foldersAbove(root)].find((folder) => existsSync(join(folder, ".git"))) ?? root;
  const top = isIgnored(root, true, repository) ? root : repository;
  return (path, isFolder) => isIgnored(path, isFolder, top);
}
