import { expect, test } from "bun:test";
import { log4j, nginx, python, sshd } from "../../bench/reading/logs.ts";
import { call, calls } from "../support/ollama.ts";
import { sandbox as anySandbox, readOnly } from "../support/sandbox.ts";

const sandbox = (replies, task = "fact") => anySandbox(replies, { task });
const sent = ({ messages }) => messages.map(({ content }) => content).join("\n");
const count = (text, pattern) => text.match(pattern).length;
const words = (text) => JSON.stringify({ words: text });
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
    /Errors, 1 in all:\n\(line 701\).*disk full/,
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
  expect([Number(hidden) + count(text, /\(line \d+\)/g), text.includes("the fan has stopped")]).toEqual([3000, true]);
});

test("the model searches the lines, and code counts them", async () => {
  const box = sandbox([words("Failed password"), "Many."]);
  const { result, stderr } = await box.json(["how many failed logins from 198.51.100.7?"], { input: AUTH });
  const exact = `${count(AUTH, /Failed password .* 198\.51\.100\.7 /g)} entries have "198.51.100.7" "Failed" "password"`;
  expect([result.text, sent(box.ollama.requests[1]), stderr]).toEqual([
    "Many.",
    expect.stringContaining(exact),
    expect.stringContaining(exact),
  ]);
});

test("a number is not found inside another", async () => {
  const box = sandbox([words("404"), "ok"]);
  await box.run(["how many 404s?"], {
    input: `${'1.2.3.4 - - [14/Mar/2026:06:00:00 +0000] "GET /a HTTP/1.1" 200 14045\n'.repeat(900)}1.2.3.4 - - [14/Mar/2026:06:00:01 +0000] "GET /b HTTP/1.1" 404 9\n`,
  });
  expect(sent(box.ollama.requests[1])).toContain('Exactly 1 entry has "404"');
});

test("after a search in vain the model tries other words", async () => {
  const box = sandbox([words("success"), words("Accepted"), "deploy"]);
  expect((await box.run(["who got in?"], { input: AUTH })).stdout).toBe("deploy\n");
  expect(sent(box.ollama.requests[2])).toContain("publickey for deploy");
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
  const box = sandbox([words("Invalid user"), "ok"], "every");
  await box.run(["list every name that was tried"], { input: AUTH });
  for (const [, name] of AUTH.matchAll(/Invalid user (\w+)/g))
    expect(sent(box.ollama.requests[1])).toContain(`${name} ×`);
});

test("a list gets the overview too, since no one word finds all that is wrong", async () => {
  const box = sandbox([words("Charge"), "ok"], "every");
  await box.run(["list the errors"], { input: log4j() });
  expect(sent(box.ollama.requests[1])).toMatch(/OutOfMemoryError.*Charge failed/s);
});

test("the count of the question's own words is told beside the model's narrower one", async () => {
  const box = sandbox([words("robots.txt"), "ok"]);
  await box.run(["how many 404s?"], { input: WEB });
  expect(sent(box.ollama.requests[1])).toContain(
    `${count(WEB, /" 404 /g)} entries have "404" in all. Among them, ${count(WEB, /robots/g)} `,
  );
});

test("a one-off that the question speaks of comes with any search", async () => {
  const box = sandbox([words("pricing"), "ok"]);
  await box.run(["who sent the DELETE request?"], { input: WEB });
  expect(sent(box.ollama.requests[1])).toContain("DELETE /api/users/88");
});

test("a build's log is folded, though it has no times and every line names another file", async () => {
  const name = (at) => at.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const lines = Array.from({ length: 2000 }, (_, at) => `gcc -O2 -c src/${name(at)}.c -o out/${name(at)}.o`);
  expect(await shown(`${lines.join("\n")}\nld: error: undefined symbol: main\n`)).toContain("undefined symbol: main");
});
