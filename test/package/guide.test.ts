import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { GUIDE, stepsIn } from "../../scripts/guide/steps.ts";
import { followGuide } from "../support/guide.ts";
import { AGENT, ROOT } from "../support/sandbox.ts";

test(
  "every command of the guide gives the output that it shows",
  () => followGuide(`${dirname(AGENT)}:/usr/bin:/bin`),
  60_000,
);

test("the README's output is the guide's", () => {
  const [shown, checked] = [join(ROOT, "README.md"), GUIDE].map((path) => stepsIn(readFileSync(path, "utf8")));
  expect(shown.length).toBeGreaterThan(0);
  expect(checked).toEqual(expect.arrayContaining(shown));
});

test("every link in the docs leads to a file, and to a heading that it has", () => {
  const anchorsOf = (text) =>
    [...text.matchAll(/^#+ (.+)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...new Bun.Glob("docs/*.md").scanSync(ROOT)].flatMap(
    (page) =>
      [...readFileSync(join(ROOT, page), "utf8").matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].flatMap(
        ([link, file, anchor]) => {
          const target = join(ROOT, file ? join(dirname(page), file) : page);
          return existsSync(target) && (!anchor || anchorsOf(readFileSync(target, "utf8")).includes(anchor))
            ? []
            : `${page} ${link}`;
        },
      ),
  );
  expect(broken).toEqual([]);
});
