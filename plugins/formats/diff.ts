// A unified diff. It is only cut, and never parsed and written again, so that what stays is as it came.
import { basename } from "node:path/posix";
import { counted } from "#plugin-api";

const FILE_HEADER = /^(?:diff --git .*|--- .*\n\+\+\+ .*\n@@ )/m;
const LOCK_FILE =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|packages\.lock\.json|Package\.resolved)$|\.lock(file|b|\.hcl)?$/;
const BUILT_FILE = /\.min\.(js|css)$|\.(js|css)\.map$/;
/** The marks by which Go and most generators say it, at the top of a file. */
const SAYS_GENERATED = /^@@ -\S+ \+1[, ].*\n(?:.*\n){0,4}?[ +]\W{1,8}(?:@generated\b|Code generated .*DO NOT EDIT)/m;
const SAMPLED = 40_000;

/** A log or a report may quote a diff, so most of what follows the first header must be one. */
export function isDiff(text: string): boolean {
  const opening = Bun.stripANSI(text.slice(0, SAMPLED));
  const start = opening.search(FILE_HEADER);
  const lines = opening.slice(start).split("\n");
  return (
    start >= 0 &&
    start < SAMPLED / 4 &&
    lines.filter((line) => /^([ +@\\-]|diff |index |$)/.test(line)).length > lines.length * 0.7
  );
}

/** Lock files and generated ones keep their header and a count of their lines, unless `isWanted` says so of the name. */
export function withoutGenerated(
  given: string,
  isWanted: (name: string) => boolean,
): { text: string; names: string[] } {
  const text = Bun.stripANSI(given);
  const starts = /^diff --git /m.test(text) ? /^(?=diff --git )/m : /^(?=--- .*\n\+\+\+ .*\n@@ )/m;
  const names: string[] = [];
  const files = text.split(starts).map((file) => {
    const start = file.search(/^@@ /m);
    const paths = [...file.slice(0, Math.max(0, start)).matchAll(/^(?:---|\+\+\+) "?([^\t\n"]+)/gm)];
    const name = basename(paths.findLast(([, path]) => path !== "/dev/null")?.[1] ?? "");
    const isGenerated = LOCK_FILE.test(name) || BUILT_FILE.test(name) || SAYS_GENERATED.test(file.slice(0, 2000));
    if (!name || !isGenerated || isWanted(name)) return file;
    const lines = file.slice(start).split("\n");
    // The next commit of a log, or the signature of a mail, may follow the last hunk.
    const end = lines.findIndex((line) => /^([^ +@\\-]|-- $)/.test(line));
    const hunks = lines.splice(0, end < 0 ? lines.length : end);
    const count = (sign: string): number => hunks.filter((line) => line.startsWith(sign)).length;
    names.push(name);
    return `${file.slice(0, start)}(A generated file: ${counted(count("+"), "line")} added, ${count("-")} removed.)\n${lines.join("\n")}`;
  });
  return { text: files.join(""), names };
}
