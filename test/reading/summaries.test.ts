import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { sshd } from "../../bench/reading/logs.ts";
import { condense } from "../../plugins/readers/summaries/condense.ts";
import { isBareSummary } from "../../plugins/readers/summaries/wording.ts";
import { SEEDED } from "../support/arbitrary.ts";
import { call, calls, found } from "../support/ollama.ts";
import { ROOT, readOnly, sandbox } from "../support/sandbox.ts";

const sample = (name) => readFileSync(`${ROOT}/bench/summary/texts/${name}.txt`, "utf8");
const sent = ({ messages }) => messages.map(({ content }) => content).join("\n");
const short = (text, prompt = "summarize") => condense({ name: "stdin", text }, prompt, new AbortController().signal);
const word = (at) => (at + 20_000).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
const hash = (at) => Bun.SHA1.hash(String(at), "hex");
const subject = (at) => `Teach ${word(at)} to keep ${word(at * 7)} beside ${word(at * 13)}`;
const gitLog = (count) =>
  Array.from(
    { length: count },
    (_, at) =>
      `commit ${hash(at)}\nAuthor: Build <build@errors.invalid>\nDate:   Mon Mar ${1 + (at % 28)} 10:${10 + (at % 50)}:00 2025 +0100\n\n    ${subject(at)}\n`,
  ).join("\n");

test("every subject of a long git log is read, in one request with no hash and no question before it", async () => {
  const box = sandbox(["ok"]);
  const { result } = await box.json(["summarize"], { input: gitLog(200) });
  const text = sent(box.ollama.requests[0]);
  expect(Array.from({ length: 200 }, (_, at) => subject(at)).filter((one) => !text.includes(one))).toEqual([]);
  expect(text).not.toMatch(/[\da-f]{40}|failure/);
  expect([result.reading.way, result.reading.isWhole, result.usage.requests]).toEqual(["condense", true, 1]);
  expect(result.reading.read).toBeLessThan(result.reading.tokens / 3);
});

test.each([40, 400])("a question about one of %i commits finds its hash and its date", async (count) => {
  const box = sandbox([found("it")], { task: "fact" });
  await box.run([`which commit taught ${word(31)} to keep ${word(31 * 7)}?`], { input: gitLog(count) });
  expect(sent(box.ollama.requests[0])).toContain(gitLog(32).split("\ncommit ").at(-1));
});

test("a summary that asks for hashes or dates gets them", async () => {
  expect((await short(gitLog(20), "summarize, with each hash")).text).toContain(hash(7));
  expect((await short(gitLog(20), "summarize by week")).text).toContain("Mon Mar 8 10:17:00 2025");
});

test("an overview in other words is condensed once the model says so, and a rewrite never", async () => {
  for (const [task, isKept] of [
    ["overview", false],
    ["rewrite", true],
  ]) {
    const box = sandbox(["ok"], { task });
    await box.run(["was ist hier los"], { input: gitLog(30) });
    expect(sent(box.ollama.requests[0]).includes(hash(3))).toBe(isKept);
  }
});

test("a text that is still too long is read in parts, and what went stays told", async () => {
  const passed = Array.from({ length: 9 }, (_, at) => `tests/a.py::test_${word(at)} PASSED`).join("\n");
  const input = `${passed}\n9 passed\n${gitLog(300)}`;
  const { result } = await sandbox([() => "ok"]).json(["--num-ctx", "2048", "summarize"], { input });
  expect(result.reading).toMatchObject({ way: "combine", isWhole: false });
  expect(result.reading.read).toBeLessThan(result.reading.tokens / 2);
});

test("passing tests are counted, and the failures stay with their causes", async () => {
  const { text, isWhole } = await short(sample("tune-tests"));
  for (const kept of ["(76 tests passed.)", "KeyError: 'NO'", "assert 190 == 180"]) expect(text).toContain(kept);
  expect([text.includes("test_adds_item"), isWhole]).toEqual([false, false]);
});

test("ticks on a list that is no test run are items", async () => {
  const items = ["Buy milk", "Call the bank about the loan", "Book a hall", "Pay rent", "Send Jo her book back"];
  const { text } = await short(items.map((item) => `✓ ${item}`).join("\n"));
  for (const item of items) expect(text).toContain(item);
});

test("a mail that is quoted again is read once, and a quote of one that is not there stays", async () => {
  const { text, isWhole } = await short(`${sample("tune-mail")}\n> The lorry broke down.\n`);
  expect([text.split("cracked tops").length - 1, text.includes("lorry"), isWhole]).toEqual([1, true, true]);
});

test("a decision that comes again in minutes stays under each of its topics", async () => {
  const minutes = Array.from({ length: 6 }, (_, at) => `${subject(at)}, as ${word(at * 3)} had asked.\nAgreed.`);
  expect((await short(minutes.join("\n"))).text).toBe(minutes.join("\n"));
});

test("a diff keeps each changed line, also one that looks like a header", async () => {
  const diff = `${sample("tune-git-diff")}diff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1 @@\n--- old note\n select 1;\n`;
  const { text } = await short(diff);
  expect(text).toContain("File q.sql:\n--- old note");
  expect(text).toContain(" def login(email, password):\n+    if user.failed_attempts >= 5:");
  expect(text).not.toContain("COOKIE_NAME");
});

test("in a log, like lines are counted, and a success is never merged into failures", async () => {
  const line = (at) => `Jan  3 10:00:${10 + at} box sshd[${at}]: ${["Failed", "Accepted", "Postponed"][at % 3]} key`;
  const { text } = await short(Array.from({ length: 30 }, (_, at) => line(at)).join("\n"));
  expect(text).toMatch(/Failed key \(10 times, last Jan {2}3 10:00:37\)\n.*Accepted key \(10 times\)/);
  expect((await short(sample("tune-journal"))).text).toMatch(/is DOWN.*503.*\(9 times.*is UP/s);
});

test("no word of any line is lost, whatever the text is taken for", async () => {
  const words = fc.array(fc.nat(6).map(word), { minLength: 1, maxLength: 4 });
  const opening = fc.constantFrom("", "  ", "> ", "Jan  3 10:00:01 ", "12 ", "Step 4: ", "error: ");
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(opening, words), { maxLength: 80, size: "max" }), async (lines) => {
      const text = lines.map(([start, all]) => start + all.join(" ")).join("\n");
      const kept = (await short(text))?.text ?? text;
      expect(lines.flatMap(([, all]) => all).filter((one) => !kept.includes(one))).toEqual([]);
    }),
    SEEDED,
  );
});

test.each(["tune-minutes", "tune-article"])("%s is sent as it came, with no notice", async (name) => {
  const box = sandbox(["ok"]);
  const { result } = await box.json(["summarize"], { input: sample(name) });
  expect([sent(box.ollama.requests[0]).includes(sample(name).trim()), result.notices]).toEqual([true, []]);
});

test.each([
  ["Summarise this, please.", true],
  ["tl;dr", true],
  ["Fasse das zusammen", true],
  ["résume", true],
  ["总结一下", true],
  ["translate this summary", false],
  ["give me this", false],
])("whether %j asks for only a summary", (prompt, isBare) => {
  expect(isBareSummary(prompt)).toBe(isBare);
});

test("a number that the text lacks is sent back once, and then told", async () => {
  const input = sample("tune-minutes");
  const mended = await sandbox(["Down for 74 minutes.", "Down for 47 minutes."]).run(["summarize"], { input });
  expect([mended.code, mended.stdout]).toEqual([0, "Down for 47 minutes.\n"]);
  const kept = await sandbox(["Down for 74 minutes.", "For 74 minutes."]).run(["-q", "summarize"], { input });
  expect([kept.stdout, kept.stderr]).toEqual(["For 74 minutes.\n", expect.stringContaining("the answer says: 74")]);
});

test("without the technique, the model gets the text as it came", async () => {
  const box = sandbox(["ok"]);
  box.write("c.json", '{"without":["summaries"]}');
  await box.run(["--config", "c.json", "summarize"], { input: gitLog(30) });
  expect(sent(box.ollama.requests[0])).toContain(hash(3));
});

test("a tool's long result is condensed for a summary", async () => {
  const box = sandbox([calls(call("history")), "ok"]).serve([readOnly("history", { text: gitLog(120) })]);
  await box.run(["summarize the history"]);
  const { content } = box.ollama.requests.at(-1).messages.at(-1);
  expect([content.includes(subject(0)), content.includes(subject(119)), content.includes(hash(3))]).toEqual([
    true,
    true,
    false,
  ]);
});

test("a match in a tool's tree comes with the lines that it is nested in", async () => {
  const product = (at) =>
    `      - listitem [ref=e${at}]:\n        - link "${at === 333 ? "Copper kettle" : `Item ${at}`}"\n        - text: ${at} euros`;
  const text = `- main:\n  - region "Kitchen":\n    - list:\n${Array.from({ length: 400 }, (_, at) => product(at)).join("\n")}`;
  const box = sandbox([calls(call("snapshot")), "ok"]).serve([readOnly("snapshot", { text })]);
  await box.run(["what does the copper kettle cost?"]);
  expect(box.ollama.requests.at(-1).messages.at(-1).content).toMatch(/region "Kitchen".*Copper kettle"\n.*333 euros/s);
});

test("the fields beside a tool's list reach the model, and no note calls it stdin", async () => {
  const issues = Array.from({ length: 50 }, (_, id) => ({ id, title: `${subject(id)} `.repeat(12) }));
  const text = JSON.stringify({ total: 412, issues, nextPageToken: "p2" });
  const replies = [calls(call("issues")), '{"sql": "SELECT count(*) FROM data"}', "412"];
  const box = sandbox(replies).serve([readOnly("issues", { text: text.replaceAll(" ", "_") })]);
  const { stderr } = await box.run(["how many issues are there?"]);
  expect(box.ollama.requests.at(-1).messages.at(-1).content).toContain('{"total":412,"nextPageToken":"p2"}');
  expect(stderr).not.toContain("stdin");
});

test("a page of Markdown with a table in it is prose", async () => {
  const rows = Array.from({ length: 30 }, (_, at) => `| ${word(at)} | ${at} |`).join("\n");
  const input = `# Prices\n\nThese are the prices that we have agreed for the coming year.\n\n## Terms\n\n| Item | Price |\n|---|---|\n${rows}\n`;
  const box = sandbox(["ok"], { task: "fact" });
  const { result } = await box.json(["for which year are they?"], { input });
  expect([result.notices, sent(box.ollama.requests[0]).includes("the coming year")]).toEqual([[], true]);
});

test("the errors of a log are listed by kind, with their counts", async () => {
  const box = sandbox(["ok"], { task: "every" });
  await box.run(["List the errors in this log, briefly"], { input: sshd() });
  expect(sent(box.ollama.requests[0])).toMatch(/\d+ times .*Failed password for root/);
});

test("the cause in the middle of a log is shown, though clean-up follows it", async () => {
  const stamp = (at) => new Date(1.7e12 + at * 1000).toISOString();
  const message = (at) =>
    at === 700
      ? "ERROR quota reached"
      : at > 1400
        ? `ERROR cannot remove ${word(at)} of ${word(at * 3)}`
        : `INFO ${subject(at)}`;
  const input = Array.from({ length: 1500 }, (_, at) => `${stamp(at)} ${message(at)}`).join("\n");
  for (const task of ["fact", "overview"]) {
    const box = sandbox([found("it")], { task });
    await box.run(["why did this job fail?"], { input });
    expect(sent(box.ollama.requests[0])).toContain("quota reached");
  }
});

test("a folded log is not whole where words were merged or left below a line", async () => {
  const stamp = (at) => new Date(1.7e12 + at * 1000).toISOString();
  for (const entry of [(at) => `note by the desk: ${word(at % 40)}`, (at) => `note by the desk\n  ${subject(at)}`]) {
    const input = Array.from({ length: 900 }, (_, at) => `${stamp(at)} ${entry(at)}`).join("\n");
    const { result, events } = await sandbox(["ok"]).json(["--overflow", "fold", "summarize"], { input });
    expect([result.reading.isWhole, JSON.stringify(events).includes("read all")]).toEqual([false, false]);
  }
});

test("a query that finds nothing beside a near value is no 0 with exit 0", async () => {
  const input = `event,n\n${"Failed login password,1\nAccepted key,2\n".repeat(40)}`;
  const asking = (pattern) =>
    sandbox([() => JSON.stringify({ sql: `SELECT count(*) FROM data WHERE event LIKE '${pattern}'` })], {
      task: "calculate",
    }).run(["--overflow", "query", "how many?"], { input });
  expect(await asking("%failed password%")).toMatchObject({ code: 7, stdout: expect.stringContaining("Failed login") });
  expect(await asking("%kernel panic%")).toMatchObject({ code: 0, stdout: "0\n" });
});

test.each([
  ["SELECT max(time) FROM log", "Jan  2 10:00:00"],
  ["SELECT min(time) FROM log", "Dec 30 10:00:00"],
  ["SELECT count(*) FROM log WHERE time >= 'Dec 31'", "30"],
  ["SELECT count(*) FROM log WHERE time < '2026-01-02'", "30"],
])("a syslog runs over New Year: %s", async (sql, wanted) => {
  const days = ["Dec 30", "Dec 31", "Jan  1", "Jan  2"];
  const input = days.map((day) => `${day} 10:00:00 box cron[1]: job ran\n`.repeat(10)).join("");
  const { result } = await sandbox([JSON.stringify({ sql }), "{}"], { task: "calculate" }).json(["when?"], { input });
  expect(result.reading.rows).toEqual([[wanted]]);
});

test.each([
  ["summarize", true],
  ["Summarize the test run.", true],
  ["fasse die Fehler zusammen", true],
  ["summarize this in French", false],
  ["summarize the thread in 3 bullets", false],
  ["write a detailed summary", false],
  ["who is late?", false],
])("a length is advised for %j: %p", async (prompt, isAdvised) => {
  const box = sandbox(["ok"]);
  await box.run([prompt], { input: sample("tune-minutes") });
  expect(sent(box.ollama.requests[0]).includes("of at most 80 words")).toBe(isAdvised);
});

test("the advised length grows with the text, and a format for the answer takes its place", async () => {
  const box = sandbox(["ok", "good"]);
  await box.run(["summarize"], { input: sample("tune-minutes") + sample("tune-article") });
  await box.run(["--choice", "good,bad", "summarize"], { input: sample("tune-minutes") });
  expect(box.ollama.requests.map((one) => /at most (\d+) words/.exec(sent(one))?.[1])).toEqual(["170", undefined]);
});

test("a long read says how long it will take, once the model's speed is known", async () => {
  const box = sandbox();
  const input = Array.from({ length: 200 }, (_, at) => `${subject(at)}.`).join(" ");
  const told = async () => (await box.json(["summarize"], { input })).events.filter(({ type }) => type === "progress");
  expect(await told()).toEqual([]);
  const name = Bun.SHA256.hash(`${box.ollama.url} tiny`, "hex");
  box.write(`../home/.cache/agent/speeds/${name}.json`, JSON.stringify({ v: 1, reads: [20], writes: [5] }));
  expect(await told()).toMatchObject([{ message: expect.stringMatching(/^reading \d+ tokens, about \d/) }]);
});

test("a summary gets its own length in place of the request for brevity", async () => {
  const box = sandbox();
  await box.run(["summarize"], { input: sample("tune-minutes") });
  await box.run(["summarize in one line"], { input: sample("tune-minutes") });
  expect(
    box.ollama.requests.map((request) => /at most \d+ words|one or two sentences/.exec(sent(request))?.[0]),
  ).toEqual(["at most 80 words", "one or two sentences"]);
});
