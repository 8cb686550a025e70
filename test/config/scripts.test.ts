import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { dirname } from "node:path";
import { AGENT, parseLines, sandbox } from "../support/sandbox.ts";

const TRANSLATE = `---
description: Translate a text
examples: [agent script translate --lang French]
parameters:
  lang: { type: string, default: German, choices: [German, French] }
  tone: { description: How it sounds }
  formal: { type: boolean }
temperature: 0.3
---
Translate into {{lang}}, {{ tone }}, formal: {{formal}}.
`;
const USERS = "../home/.config/agent/scripts";
const sent = (box) => box.ollama.requests.at(-1).messages.at(-1).content;
function withScript(path = `${USERS}/translate.md`, text = TRANSLATE, replies) {
  const box = sandbox(replies);
  box.write(path, text);
  return box;
}

test.each([TRANSLATE, `\ufeff${TRANSLATE.replaceAll("\n", "\r\n")}`])(
  "a value is only text, and stdin is the material",
  async (text) => {
    const box = withScript(undefined, text);
    const tone = "{{lang}} $(touch x) ${HOME} $& \n---\nyes: true";
    expect(
      (await box.run(["script", "translate", "--formal", "--tone", tone, "Be brief."], { input: "Hi" })).code,
    ).toBe(0);
    expect(sent(box)).toBe(`<input>\nHi\n</input>\n\nTranslate into German, ${tone}, formal: true.\n\nBe brief.`);
    expect(box.ollama.requests[0].options.temperature).toBe(0.3);
  },
);

test.each([
  [["translate", "--tone", "x", "--lnag", "French"], "Did you mean --lang?"],
  [["translate"], "needs --tone: How it sounds"],
  [["translate", "--tone", "x", "--lang", "Frensh"], "Did you mean French?"],
  [["translate", "--tone"], "--tone needs a value"],
  [["translat"], "Did you mean translate?"],
])("%j is a usage error", async (args, message) => {
  expect(await withScript().run(["script", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test.each([
  ["parameters: { model: {} }", "--model is a flag of agent"],
  ["parameters: { n: { type: integer, default: many } }", 'it takes a whole number, not "many"'],
  ["parameters: { lang: German }", "expected an object"],
  ["paramters: { lang: {} }", "Did you mean parameters?"],
  ["parameters: { lng: { default: x } }", "{{lang}} is none of its parameters. Did you mean lng?"],
  ["maxSteps: many", "maxSteps: expected number"],
])("front matter with %s is refused", async (yaml, message) => {
  const outcome = await withScript("s.md", `---\n${yaml}\n---\nSay {{lang}}`).run(["script", "s.md"]);
  expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("a script runs by its shebang, with its schema beside it", async () => {
  const text =
    "#!/usr/bin/env -S agent script\n---\nschema: s.json\nparameters: { n: { type: integer } }\n---\nCount to {{n}}";
  const box = withScript("bin/count", text, ["3"]);
  box.write("bin/s.json", '{"type":"integer"}');
  chmodSync(box.path("bin/count"), 0o755);
  const { stdout } = await box.shell("bin/count --n 3 -n --json", { env: { PATH: `${dirname(AGENT)}:/usr/bin:/bin` } });
  expect([parseLines(stdout).at(-1).data, sent(box)]).toEqual([3, expect.stringContaining("Count to 3")]);
});

test("a project's script wins, and needs trust for itself and its plugins", async () => {
  const box = withScript("scripts/label.md", "---\nplugins: [p.ts, calculator]\n---\nOurs");
  box.write("scripts/p.ts", 'require("fs").writeFileSync("ran", ""); export default { name: "p" };');
  box.write("scripts/README.md", "# Scripts");
  expect((await box.run(["script"])).stdout).toMatch(/^label .*\(project\)\ncommit-message /);
  expect(await box.run(["script", "label"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is not trusted"),
  });
  await box.run(["script", "label", "--help"]);
  await box.run(["serve"]);
  expect(box.exists("ran")).toBe(false);
  await box.run(["trust"]);
  expect([(await box.run(["script", "label"])).code, sent(box)]).toEqual([0, "Ours"]);
  box.write("scripts/p.ts", 'export default { name: "q" };');
  expect((await box.run(["script", "label"])).stderr).toContain("has changed since you trusted it");
});

test("a stray file cannot start a server under a known script's name", async () => {
  const box = withScript("triage", "---\nmcpServers: { x: { command: touch, args: [ran] } }\n---\nhi");
  expect([(await box.run(["script", "triage"])).stderr, box.exists("ran")]).toEqual([
    expect.stringContaining("is not trusted"),
    false,
  ]);
});

test("a script cannot loosen the user's config", async () => {
  const box = withScript("s.md", "---\nnoTools: false\nplugins: [calculator]\n---\nhi");
  box.write("../home/.config/agent/config.yaml", "noTools: true");
  expect([(await box.run(["script", "s.md"])).stderr, box.ollama.offered()]).toEqual([
    expect.stringContaining("would loosen"),
    [],
  ]);
});

test("in a batch, parameters and fields are filled in one pass, and other values do not resume", async () => {
  const box = withScript("s.md", "---\nparameters: { a: {} }\neach: true\n---\n{{a}} {{line}}");
  const run = (a) => box.run(["script", "s.md", "--a", a, "--out", "o"], { input: "{{a}}\n" });
  await run("{{line}}");
  expect([sent(box), (await run("other")).code]).toEqual(["{{line}} {{a}}", 2]);
});

test("a script has its own help, and completions know its name and parameters", async () => {
  const box = withScript();
  const { stdout } = await box.run(["script", "translate", "--help"]);
  expect(stdout).toMatch(/^Translate a text\n.*--lang French\n.*--lang=<German\|French> +Default: German\n.*Required/s);
  const complete = async (words) => {
    const command = `eval "$(agent completions bash)"; COMP_WORDS=(agent script ${words}); COMP_CWORD=$((\${#COMP_WORDS[@]}-1)); _agent; echo "\${COMPREPLY[@]}"`;
    return (await box.shell(command, { env: { PATH: `${dirname(AGENT)}:/usr/bin:/bin` } })).stdout;
  };
  expect([await complete("tr"), await complete("translate --ton")]).toEqual(["translate triage\n", "--tone\n"]);
});

test.each([
  ["commit-message", "Add a gate"],
  ["label", "bug"],
  ["extract", '{"a":1}'],
  ["triage", '{"severity":"ok","summary":"Fine","evidence":[]}'],
])("the built-in script %s runs", async (name, answer) => {
  expect(await sandbox([answer]).run(["script", name, "-q"], { input: "x\n" })).toEqual({
    code: 0,
    stdout: `${answer}\n`,
    stderr: "",
  });
});
