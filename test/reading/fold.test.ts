import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { log4j, nginx, python, sshd } from "../../bench/reading/logs.ts";
import { readLog } from "../../plugins/readers/logs/patterns.ts";
import { SEEDED } from "../support/arbitrary.ts";
import { call, calls, found, NOT_FOUND } from "../support/ollama.ts";
import { sandbox as anySandbox, readOnly } from "../support/sandbox.ts";

const sandbox = (replies, task = "fact") => anySandbox(replies, { task });
const sent = ({ messages }) => messages.map(({ content }) => content).join("\n");
const count = (text, pattern) => text.match(pattern).length;
const sql = (text) => JSON.stringify({ sql: text });
const [AUTH, WEB] = [sshd(), nginx()];

async function shown(input) {
  const box = sandbox(["ok"], "overview");
  const { result } = await box.json(["what went wrong?"], { input });
  expect([result.reading.way, box.ollama.requests.length]).toEqual(["fold", 1]);
  return sent(box.ollama.requests[0]);
}

test("lines are grouped with exact counts, times and commonest values, and a rare one comes whole", async () => {
  const text = await shown(AUTH);
  const failures = AUTH.split("\n").filter((line) => line.includes("for root"));
  const fromOne = failures.filter((line) => line.includes("198.51.100.7 ")).length;
  expect(text).toContain(
    `${failures.length} times (first ${failures[0].slice(0, 15)}, last ${failures.at(-1).slice(7, 15)})`,
  );
  expect(text).toContain(`for root from <198.51.100.7 ×${fromOne},`);
  expect(text).toContain(`(line 1241) ${AUTH.split("\n")[1240]}`);
  expect(text).toMatch(/Invalid user <admin ×\d+/);
  expect(text.length).toBeLessThan(AUTH.length / 50);
});

test.each([
  ["Java", log4j(), "Shutting down\njava.lang.OutOfMemoryError: Java heap space\n\tat com.shop.Report"],
  ["Python", python(), "    return step(self)\nKeyError: 'vat_rate'"],
])("a %s stack trace stays one entry", async (_name, log, trace) => {
  const text = await shown(log);
  expect([text.includes("A log of 2000 entries"), text]).toEqual([true, expect.stringContaining(trace)]);
});

test("a failing status is not folded into the good ones", async () => {
  expect(await shown(WEB)).toContain(`Errors, ${count(WEB, /" 502 /g)} in all`);
});

test("JSON lines with a level are a log", async () => {
  const line = (at) =>
    JSON.stringify({
      level: at === 700 ? "error" : "info",
      time: 1773468000000 + at,
      msg: at === 700 ? "disk full" : `job ${at} done`,
    });
  expect(await shown(Array.from({ length: 1000 }, (_, at) => line(at)).join("\n"))).toMatch(
    /The first grave entries:\n\(line 701\).*disk full.*Errors, 1 in all:/s,
  );
});

test("what does not fit is counted, and the severe line is kept", async () => {
  const name = (at) => at.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const lines = Array.from(
    { length: 3000 },
    (_, at) => `2026-03-14 06:00:00 INFO ${name(at)} ${name(at * 7)} ${name(at * 11)}`,
  );
  const text = await shown(lines.with(1500, "2026-03-14 06:00:00 ERROR the fan has stopped").join("\n"));
  const [, hidden] = /Not shown: (\d+) more/.exec(text);
  expect([Number(hidden) + count(text, /\(line \d+\) /g), text.includes("the fan has stopped")]).toEqual([3000, true]);
});

const stamp = (at) => new Date(Date.UTC(2026, 2, 14, 9) + at * 10_000).toISOString().slice(0, 19).replace("T", " ");
const routine = (count, from = 0) =>
  Array.from({ length: count }, (_, at) => `${stamp(from + at)} INFO served request ${at}\n`).join("");
const logOf = (text) => readLog([{ name: "stdin", text }], new AbortController().signal);

async function answered(input, statement, flags = []) {
  const box = sandbox([sql(statement), "{}"], "calculate");
  return (await box.run([...flags, "how many?"], { input })).stdout.trim();
}

test.each([
  [
    "fatal",
    "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n 1: 0xb7b150 node::Abort() [node]",
  ],
  [
    "fatal",
    "panic: runtime error: index out of range\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/main.go:9 +0x1d\ncreated by main.run\n\t/app/run.go:4",
  ],
  [
    "fatal",
    "thread 'main' panicked at src/main.rs:2:5:\nno config\nnote: run with `RUST_BACKTRACE=1` environment variable",
  ],
  [
    "error",
    'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\nKeyError: 1\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File "a.py", line 3\napp.Stop: no',
  ],
  [
    "error",
    'Exception in thread "main" java.lang.IllegalStateException: no\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException\n\t... 3 more',
  ],
  ["error", "TypeError: x is not a function\n    at main (/app/a.js:1:1)"],
  ["error", "app.rb:3:in `run': no luck (RuntimeError)\n\tfrom app.rb:9:in `<main>'"],
  [
    "fatal",
    "PHP Fatal error:  Uncaught Exception: no in /a.php:3\nStack trace:\n#0 /a.php(9): f()\n#1 {main}\n  thrown in /a.php on line 3",
  ],
  ["error", `${stamp(1)} \x1b[31mERROR\x1b[0m the disk is gone`],
  [undefined, "Killed"],
])("among stamped lines, this is one entry of the level %s: %j", async (level, text) => {
  const { entries, patterns } = await logOf(`${routine(20)}${text}\n${routine(20)}`);
  const odd = patterns.filter((pattern) => pattern.level !== "info");
  expect([entries.length, odd.map(({ level, entries }) => [level, entries[0].line])]).toEqual([41, [[level, 21]]]);
});

test("the journal's priority is a level", async () => {
  const line = (at) =>
    JSON.stringify({
      __REALTIME_TIMESTAMP: `${1773468000 + at}000000`,
      PRIORITY: at % 10 ? "6" : "3",
      MESSAGE: `unit ${at}`,
    });
  const input = Array.from({ length: 50 }, (_, at) => line(at)).join("\n");
  expect(
    await answered(input, "SELECT count(*) FROM log WHERE level = 'error' AND time >= '2026-03-14 06:00:10'"),
  ).toBe("4");
});

test("what ended a run comes first, whatever the warnings", async () => {
  const word = (at) => at.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const lines = [
    ...Array.from({ length: 900 }, (_, at) => `warning: ${word(at)} ${word(at * 7)} is ${word(at * 11)}`),
    ...[
      "Traceback (most recent call last):",
      '  File "t.py", line 2, in <module>',
      "    import zed",
      "ImportError: no zed",
    ],
    "##[error]Process completed with exit code 1.",
    ...Array.from({ length: 60 }, (_, at) => `cleaning ${word(at)} ${word(at * 3)}`),
  ];
  const text = await shown(lines.map((line, at) => `${stamp(at).replace(" ", "T")}.1234567Z ${line}`).join("\n"));
  expect(text).toMatch(/How it ends:\n\(line 901\).*Traceback.*\n.*t\.py.*\n.*\n.*ImportError: no zed\n.*exit code 1/);
});

test("a line that is unlike its neighbours is not merged away, and a calm log is not called well", async () => {
  const states = ["queued", "started", "finished", "archived", "copied"];
  const lines = Array.from(
    { length: 900 },
    (_, at) => `${stamp(at)} the job ${at} has been ${at === 400 ? "orphaned" : states[at % 5]}`,
  );
  const text = await shown(lines.join("\n"));
  expect([text.includes("job 400 has been orphaned"), /no entry|error/i.test(text)]).toEqual([true, false]);
});

test("a count within a range of time is computed, also in a log that fits", async () => {
  for (const step of [1, 30]) {
    const lines = Array.from(
      { length: 1080 / step },
      (_, at) => `${stamp(at * step)} ${at % 5 ? "INFO charge taken" : "ERROR charge failed"} for ${at}`,
    );
    const wanted = lines.filter((line) => / (10:\d\d:\d\d|11:00:00) ERROR/.test(line)).length;
    const statement = "SELECT count(*) FROM log WHERE text LIKE '%charge failed%' AND time BETWEEN '10:00' AND '11:00'";
    expect(await answered(lines.join("\n"), statement)).toBe(String(wanted));
  }
});

test("a condition that the question does not name, and that leaves no row, is sent back", async () => {
  const counting = "SELECT count(*) FROM log WHERE text LIKE '%served request {request}%'";
  const box = sandbox([sql(`${counting} AND level = 'error'`), sql(counting), "{}"], "calculate");
  expect(
    (await box.run(["how many were served?"], { input: `${routine(20)}${stamp(30)} ERROR no disk\n` })).stdout,
  ).toBe("20\n");
  expect(sent(box.ollama.requests[1])).toContain("but 20 do without level = 'error'");
});

test("an access log has its columns, and a rank comes with its count", async () => {
  const [ip, all] = [...Map.groupBy(WEB.trim().split("\n"), (line) => line.split(" ")[0])].sort(
    (a, b) => b[1].length - a[1].length,
  )[0];
  expect(await answered(WEB, "SELECT ip, count(*) AS n FROM log GROUP BY ip ORDER BY n DESC LIMIT 1")).toBe(
    `ip\tn\n${ip}\t${all.length}`,
  );
  expect(await answered(WEB, "SELECT count(*) FROM log WHERE status = 404")).toBe(String(count(WEB, /" 404 /g)));
});

test.each([
  ["duration", (time) => `took ${time} for 88000 bytes`],
  ["took", (time) => `took=${time} size=88000`],
  ["took", (time) => `{"took":"${time}","size":88000}`],
])("the slowest entry is found by its %s, in one unit", async (name, written) => {
  const input = ["900ms", "12s", "45ms", "1.5s"]
    .map((time, at) => `${stamp(at)} INFO request ${written(time)}\n`)
    .join("");
  expect(await answered(input, `SELECT line FROM log ORDER BY ${name} DESC LIMIT 1`)).toBe("2");
});

test("a time with no year is compared by its day, and printed with none", async () => {
  const statement = "SELECT min(time) FROM log WHERE time >= '2026-03-14 07:00' AND user = 'admin'";
  expect(await answered(AUTH, statement)).toBe(/^Mar 14 07:\S+(?=.* user admin)/m.exec(AUTH)[0]);
});

test.each([
  [["03/04/25", "03/05/25", "03/13/25"], "2025-03-05"],
  [["11/03/25", "12/03/25", "13/03/25"], "2025-03-12"],
  [["25/03/04", "25/03/05", "25/03/06"], "2025-03-05"],
  [["25/12/31", "26/01/01"], "2026-01-01"],
  [["31/12/25", "01/01/26"], "2026-01-01"],
])("a log of the days %p has entries on %s", async (days, day) => {
  const input = days.flatMap((one) => [1, 2].map((at) => `${one} 10:00:0${at} INFO main: job ${at} done\n`)).join("");
  expect(await answered(input, `SELECT count(*) FROM log WHERE time = '${day}'`)).toBe("2");
});

test.each([
  ["INFO main: job", "read year first"],
  ["[main] job", "is read as 2025-04-03"],
])("where a log has one day, and %j after it, the order that is assumed is told", async (words, said) => {
  const box = sandbox([sql("SELECT max(time) FROM log"), "{}"], "calculate");
  const input = [1, 2, 3, 4].map((at) => `03/04/25 10:00:0${at} ${words} ${at} done\n`).join("");
  expect((await box.run(["-q", "when did it end?"], { input })).stderr).toContain(said);
});

test("a question about one fact gets the rare line, though it shares no word with it", async () => {
  const box = sandbox([found("deploy")]);
  expect((await box.run(["who got in?"], { input: AUTH })).stdout).toBe("deploy\n");
  expect(sent(box.ollama.requests[0])).toContain("publickey for deploy");
});

test("a fact that is among the values of many entries is found by its number, or else by a query", async () => {
  const [line, port] = /^.*root from \S+ port (\d+) ssh2$/m.exec(AUTH.slice(50_000));
  const box = sandbox([NOT_FOUND, sql("SELECT count(*) FROM log"), "{}"]);
  expect((await box.run([`who used port ${port}?`], { input: AUTH })).stdout).toBe("2000\n");
  expect(sent(box.ollama.requests[0])).toContain(line);
});

test("with --overflow fold the model gets the overview and the result of its query", async () => {
  const box = sandbox([sql("SELECT count(*) FROM log WHERE text LIKE '%charge failed%'"), "ok"]);
  const input = log4j();
  await box.run(["--overflow", "fold", "how many charges failed, and what else?"], { input });
  expect(sent(box.ollama.requests[1])).toMatch(
    new RegExp(`OutOfMemoryError.*count\\(\\*\\)\n${count(input, /Charge failed/g)}\n`, "s"),
  );
});

test("the counts of a folded log add up to its entries, and those hold every line", async () => {
  const word = fc.constantFrom(
    "ERROR",
    "INFO",
    "job",
    "ann",
    "bob",
    "cy",
    "dee",
    "17",
    "failed",
    "KeyError:",
    "panic:",
    "at",
  );
  const line = fc.tuple(
    fc.constantFrom("", "  ", "\t", `${stamp(0)} `, `${stamp(9)} `),
    fc.array(word, { maxLength: 4 }),
  );
  const property = fc.asyncProperty(fc.array(line, { maxLength: 200, size: "max" }), async (parts) => {
    const lines = parts.map(([start, words]) => start + words.join(" "));
    const { entries, patterns } = await logOf(lines.join("\n"));
    expect(patterns.flatMap((pattern) => pattern.entries).sort((a, b) => a.start - b.start)).toEqual(entries);
    const kept = entries.flatMap(({ source, start, end }) => source.text.slice(start, end).split("\n"));
    expect(kept.filter((text) => text.trim())).toEqual(lines.filter((text) => text.trim()));
  });
  await fc.assert(property, SEEDED);
});

test("a tool's long log is folded too, unless --overflow names an older way", async () => {
  const resultWith = async (...flags) => {
    const box = sandbox([calls(call("logs")), "ok"]).serve([readOnly("logs", { text: sshd(400) })]);
    return (await box.json([...flags, "what went wrong?"])).all("tool_result")[0].text;
  };
  expect(await resultWith()).toStartWith("A log of 400 entries");
  expect(await resultWith("--overflow", "combine")).toStartWith("Mar 14");
});

test("a list gets every value that the lines have", async () => {
  const { stdout } = await sandbox([sql("SELECT DISTINCT user FROM log WHERE user NOT NULL")], "every").run(
    ["list every name that was tried"],
    { input: AUTH },
  );
  expect(new Set(stdout.trim().split("\n").slice(1))).toEqual(
    new Set(AUTH.matchAll(/Invalid user (\w+)/g).map(([, name]) => name)),
  );
});

test("a build's log is folded, though it has no times and every line names another file", async () => {
  const name = (at) => at.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const lines = Array.from({ length: 2000 }, (_, at) => `gcc -O2 -c src/${name(at)}.c -o out/${name(at)}.o`);
  expect(await shown(`${lines.join("\n")}\nld: error: undefined symbol: main\n`)).toContain("undefined symbol: main");
});
