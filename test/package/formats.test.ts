// formats/N holds what a release stored. Those files never change: a new version of a format gets a new folder.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { canonicalJson } from "../../src/base/json.ts";
import { docx, openDocument, PARTLY_HIDDEN, paragraph, xlsx } from "../support/documents.ts";
import { httpServer } from "../support/http-server.ts";
import { call, calls } from "../support/ollama.ts";
import { parseLines, sandbox } from "../support/sandbox.ts";

const STATE = "../home/.local/state/agent";
const sample = (name) => readFileSync(join(import.meta.dir, "formats/1", name), "utf8");
const sha256 = (text) => Bun.SHA256.hash(text, "hex");
const adding = [calls(call("add", { a: 1, b: 2 })), "done"];

test("a session of version 1 goes on, with its calls", async () => {
  const box = sandbox(["ok"]).serve();
  box.write(`${STATE}/sessions/old.jsonl`, sample("session.jsonl"));
  await box.run(["--session", "old", "And twice that?"]);
  expect(box.ollama.requests[0].messages.filter(({ role }) => role !== "system")).toMatchObject([
    { role: "user", content: "Add 1 and 2" },
    { role: "assistant", tool_calls: [call("add", { a: 1, b: 2 })] },
    { role: "tool", content: "3" },
    { role: "assistant", content: "It is 3." },
    { role: "user", content: "And twice that?" },
  ]);
});

test("a batch of version 1 resumes", async () => {
  const box = sandbox(["bug"]);
  box.write("out.jsonl", sample("batch.jsonl"));
  const input = "It crashes\nHow do I log in?\nIt hangs\n";
  const { code } = await box.run(["--each", "--out", "out.jsonl", "Label it"], { input });
  expect([code, box.ollama.requests.length]).toEqual([0, 1]);
  expect(box.read("out.jsonl")).toStartWith(sample("batch.jsonl"));
  expect(parseLines(box.read("out.jsonl")).map(({ line }) => line)).toEqual([1, 2, 3]);
});

test("trust of version 1 holds", async () => {
  const box = sandbox(["ok"]);
  const config = box.write("agent.config.ts", 'export default { systemPrompt: "Be brief." };\n');
  box.write(`${STATE}/trust/${sha256(config)}.json`, sample("trust.json").replaceAll("FOLDER", box.dir));
  expect((await box.run(["hello"])).code).toBe(0);
  expect(box.ollama.requests[0].messages[0].content).toContain("Be brief.");
});

test("tokens of version 1 are sent", async () => {
  const { url, origin } = httpServer(
    ({ headers }) => headers.get("authorization") !== "Bearer kept" && new Response(null, { status: 401 }),
  );
  const box = sandbox(adding);
  box.write(`${STATE}/tokens/${sha256(url)}.json`, sample("tokens.json").replaceAll("ORIGIN", origin));
  await box.run(["--mcp", url, "add"]);
  expect(box.ollama.results()).toEqual(["3"]);
});

test("an audit log of version 1 grows by lines that have its fields", async () => {
  const box = sandbox(adding).serve();
  box.write("calls.jsonl", sample("audit.jsonl"));
  await box.run(["--audit", "calls.jsonl", "add"]);
  const fieldsOf = (line) => Object.fromEntries(Object.entries(line).map(([key, value]) => [key, typeof value]));
  const lines = parseLines(box.read("calls.jsonl")).map(fieldsOf);
  expect(box.read("calls.jsonl")).toStartWith(sample("audit.jsonl"));
  expect(lines.slice(2)).toMatchObject(lines.slice(0, 2));
});

test("a recording of version 1 replays, and is shown", async () => {
  const path = join(import.meta.dir, "formats/recording-1/run.jsonl");
  const box = sandbox();
  expect(await box.run(["replay", path])).toMatchObject({ code: 0, stdout: expect.stringContaining("7006652") });
  expect((await box.run(["replay", path, "--show"])).stdout).toContain("Call of calculator/calculate");
});

const CACHE = "../home/.cache/agent";
const added = (name) => sample(`../added-in-0.2.0/${name}`);

test("a lazy server's tool list of version 1 is offered", async () => {
  const box = sandbox().serve();
  await box.run(["--lazy", "hi"]);
  const [file] = readdirSync(box.path(`${CACHE}/tools`));
  box.write(`${CACHE}/tools/${file}`, sample("../tools-1.json").replace("TIME", new Date().toISOString()));
  await box.run(["--lazy", "hi"]);
  expect(box.ollama.offered(-1)).toEqual(["kept"]);
});

test("a session with a retried turn, and a script, of 0.2.0 run", async () => {
  const box = sandbox();
  box.write(`${STATE}/sessions/old.jsonl`, added("session.jsonl"));
  await box.run(["script", box.write("s.md", added("script.md")), "--lang", "French", "--session", "old"]);
  expect(box.ollama.requests[0].messages.slice(1).map(({ content }) => content)).toEqual([
    "Name a tree",
    "Birch",
    "Translate this into French.",
  ]);
});

test("the caches of 0.2.0 are read", async () => {
  const box = sandbox(["ok"], { models: { tiny: { digest: "a" } } }).serve();
  box.write(
    `${CACHE}/models/${sha256(`${new URL(box.ollama.url).host} tiny`)}.json`,
    added("models.json").replace("VERSION", version),
  );
  box.write(`${CACHE}/speeds/${sha256(`${box.ollama.url} tiny`)}.json`, added("speeds.json"));
  expect((await box.json(["--dry-run", "hi"])).result.plan).toMatchObject({
    context: 4000,
    seconds: expect.any(Number),
  });
});

test("a batch of 0.1.0 resumes past the empty lines of its CSV", async () => {
  const box = sandbox(["bug"]);
  box.write("out.jsonl", sample("../blank-rows-0.1.0/batch.jsonl"));
  const input = "id,subject\n1,x\n\n2,b\n  \n3,c\n";
  const { code } = await box.run(["--each", "--input", "csv", "--out", "out.jsonl", "Label it"], { input });
  expect([code, box.ollama.requests.length]).toEqual([0, 1]);
  expect(parseLines(box.read("out.jsonl")).map(({ text }) => text)).toEqual(["ok", "", "ok", "", "bug"]);
});

test("a guided recording of 0.2.0 is shown whole, and gives its answer", async () => {
  const path = join(import.meta.dir, "formats/recording-1/guided.jsonl");
  const box = sandbox();
  expect(await box.run(["replay", path])).toMatchObject({
    code: 0,
    stdout: "It is odd.\n",
    stderr: expect.stringContaining("older agent"),
  });
  expect((await box.run(["replay", path, "--show"])).stdout).toMatch(/first step.*Call of math\/add.*It is odd/s);
  expect((await box.run(["replay", path, "--check"])).code).toBe(1);
});

test("a choice that 0.2.0 recorded keeps its confidence", async () => {
  const { stdout } = await sandbox().run([
    "replay",
    join(import.meta.dir, "formats/recording-1/choice.jsonl"),
    "--check",
  ]);
  expect(parseLines(stdout).at(-1)).toMatchObject({ exitCode: 0, text: "yes", confidence: 0.75 });
});

const newer = (name) => sample(`../added-in-0.3.0/${name}`);

test("a last run of 0.3.0 goes on, with its model", async () => {
  const box = sandbox(["ok"], { models: { tiny: {}, other: {} } });
  const kept = newer("last-run.jsonl").replace("FOLDER", box.dir);
  box.write(`${STATE}/last/${sha256(box.dir).slice(0, 32)}.jsonl`, kept);
  await box.run(["--continue", "another"]);
  const [{ model, messages }] = box.ollama.requests;
  expect([model, messages.slice(1).map(({ content }) => content)]).toEqual([
    "other",
    ["Name a tree", "Birch", "another"],
  ]);
});

test("a grouping of 0.3.0 resumes with its groups", async () => {
  const box = sandbox(['"late"']);
  box.write("out.jsonl", newer("groups.jsonl"));
  const { stdout } = await box.run(["--group", "what about?", "--out", "out.jsonl"], { input: "my bill\nso late\n" });
  expect([stdout, box.ollama.requests.map(({ format }) => format.enum)]).toEqual([
    "1\tbill\tmy bill\n1\tlate\tso late\n",
    [["bill", "late", "other"]],
  ]);
});

test.each([
  [2, "0.3.0"],
  [3, "0.4.0"],
])("a recording of version %i replays, and is shown", async (_version, release) => {
  const path = join(import.meta.dir, `formats/added-in-${release}/recording.jsonl`);
  const box = sandbox();
  expect(await box.run(["replay", path])).toMatchObject({ code: 0, stdout: "42\n" });
  expect((await box.run(["replay", path, "--show"])).stdout).toContain("Call of calculator/calculate");
});

test.each(["0.2.0", "0.3.0"])(
  "a batch of %s resumes on a folder of which that release read other files",
  async (release) => {
    const box = sandbox();
    const files = { "a.txt": "notes\n", "b.log": "ignored\n", "c.tmp": "excluded\n", "d.gz": Bun.gzipSync("packed\n") };
    for (const [name, content] of Object.entries(files)) box.write(`docs/${name}`, content);
    await box.shell("git init -q . && echo '*.log' > .gitignore && echo '*.tmp' >> .git/info/exclude");
    box.write("out.jsonl", sample(`../added-in-${release}/folder-batch.jsonl`));
    const batch = () =>
      box.run(["--each", "-f", "docs", "--out", "out.jsonl", "Label it"], { input: "one\ntwo\nthree\n" });
    expect([(await batch()).code, (await batch()).code, box.ollama.requests.length]).toEqual([0, 0, 1]);
    expect(box.ollama.texts[0]).not.toMatch(/ignored|excluded/);
    box.write("docs/a.txt", "other notes\n");
    expect((await batch()).code).toBe(2);
  },
);

test.each([
  ["named", "printf 'a\\nb\\n' | $AGENT -f docs/lease.docx -f docs/orders.xlsx", ["a", "b"]],
  ["folder", "printf 'a\\nb\\n' | $AGENT -f docs", ["a", "b"]],
  ["files", "ls docs/*x | $AGENT --input files", ["docs/lease.docx", "docs/orders.xlsx"]],
  ["rows", "cat docs/orders.xlsx | $AGENT", [{ item: "pump" }, { item: "seal" }, { item: "hose" }]],
  ["lines", "cat docs/lease.docx | $AGENT", ["Lease", "", "Rent is due soon", "", "No pets"]],
])("a batch of 0.3.0 resumes on Word and Excel files: %s", async (how, command, inputs) => {
  const box = sandbox();
  for (const [name, bytes] of Object.entries(PARTLY_HIDDEN)) box.write(`docs/${name}`, bytes);
  box.write("docs/plan.odt", openDocument("text", "<text:p>0.3.0 passed over this file</text:p>"));
  const stored = newer(`office-${how}.jsonl`);
  box.write("out.jsonl", stored);
  const batch = async () => (await box.shell(`${command} --each --out out.jsonl "Label it"`)).code;
  expect([await batch(), await batch(), box.ollama.requests.length]).toEqual([0, 0, 1]);
  expect(box.read("out.jsonl")).toStartWith(stored);
  expect(parseLines(box.read("out.jsonl")).map(({ input }) => input)).toEqual(inputs);
  box.write("docs/lease.docx", docx(paragraph("Another lease")));
  box.write("docs/orders.xlsx", xlsx({ Orders: [["item"], ["valve"]] }));
  expect(await batch()).toBe(2);
});

test("a batch of 0.2.0 resumes on a CSV of one column, in which one row has a comma", async () => {
  const box = sandbox();
  box.write("out.jsonl", added("one-column-batch.jsonl"));
  const input = "subject\nIt crashes\nHow do I log in\nSlow, very slow\nThanks\n";
  const batch = (text) => box.run(["--each", "--input", "csv", "--out", "out.jsonl", "Label it"], { input: text });
  expect(await batch(input)).toMatchObject({ code: 1, stderr: expect.stringContaining("Record 3: It has 2 fields") });
  expect([(await batch(input.replace(/Slow.*/, '"$&"'))).code, box.ollama.requests.length]).toEqual([0, 1]);
});

test("an approval of version 1 is listed, and holds under the name that it was stored by", async () => {
  const { url } = httpServer();
  const box = sandbox().configure({ mcpServers: { far: { url, profile: { destructive: ["*"] } } } });
  const [{ tool: name, description, inputSchema }] = parseLines((await box.run(["tools", "--json"])).stdout);
  const stored = readFileSync(join(import.meta.dir, "formats/approval-1.json"), "utf8");
  const key = canonicalJson([
    { name: "far", url },
    {},
    { name, description, inputSchema, annotations: { readOnlyHint: true } },
  ]);
  box.write(`${STATE}/approvals/${sha256(key)}.json`, stored);
  expect((await box.run(["mcp", "approvals"])).stdout).toBe("redis/set  2027-01-03  /srv/app\n");
  expect((await box.run(["call", name, "a=1", "b=2"])).code).toBe(0);
});
