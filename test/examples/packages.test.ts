import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { later } from "../support/cleanup.ts";
import { call, calls } from "../support/ollama.ts";
import { registry } from "../support/registry.ts";
import { ROOT, sandbox, USER_CONFIG } from "../support/sandbox.ts";

const install = (box, name) => box.run(["plugins", "add", "-y", join(ROOT, "examples/packages", name)]);
const reading = (path) => calls(call("read_file", { path }));

const CALENDAR = `BEGIN:VCALENDAR
BEGIN:VEVENT
DTSTART;TZID=Europe/Oslo:20260304T093000
DTEND;TZID=Europe/Oslo:20260304T100000
SUMMARY:Dentist\\, again
END:VEVENT
BEGIN:VEVENT
DTSTART;VALUE=DATE:20260102
SUMMARY:Move
END:VEVENT
END:VCALENDAR
`;
const DENTIST = "2026-03-04T09:30:00 to 2026-03-04T10:00:00 (Europe/Oslo): Dentist, again";

test("calendar reads a piped calendar, and has a command", async () => {
  const box = sandbox(["ok", "ok"]);
  await registry(box).publish({
    "package.json": { name: "ical.js", version: "2.2.1", type: "module", main: "ical.js" },
    "ical.js": readFileSync(join(ROOT, "node_modules/ical.js/dist/ical.js")),
  });
  await install(box, "calendar");
  await box.run(["when?"], { input: CALENDAR });
  expect(box.ollama.requests[0].messages.at(-1).content).toContain(`2026-01-02, 1 day(s): Move\n${DENTIST}`);
  box.write("home.ics", CALENDAR);
  expect(await box.run(["agenda", "--from", "2026-03-01", "home.ics"])).toEqual({
    code: 0,
    stdout: `${DENTIST}\n`,
    stderr: "",
  });
  expect((await box.run(["agenda", "--help"])).stdout).toContain("--from");
  expect((await box.run(["agenda", "--form", "x"])).stderr).toContain("Did you mean --from? See agent agenda --help");
  expect((await box.run(["-p", "agenda"])).stdout).toBe("ok\n");
});

test("otel-spans is off until it has its options, and then sends a span for the run and for its call", async () => {
  const box = sandbox(["ok", reading("a.txt"), "done"]);
  const bodies = [];
  const fetch = async (request) => new Response(String(bodies.push(await request.json())));
  const collector = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  later(() => collector.stop(true));
  expect((await install(box, "otel-spans")).stdout).toContain("It needs options");
  expect((await box.run(["hi"])).code).toBe(0);
  expect((await box.run(["plugins"])).stdout).toContain("off until a config gives it options");
  box.write("a.txt", "milk");
  box.write(
    USER_CONFIG,
    `without: [orientation]\nplugins: [{ use: otel-spans, options: { url: "${collector.url}" } }]`,
  );
  await box.run(["--dir", ".", "read a.txt"]);
  const [ofCall, ofRun] = bodies[0].resourceSpans[0].scopeSpans[0].spans;
  expect(ofRun).toMatchObject({ name: "invoke_agent", traceId: expect.stringMatching(/^[\da-f]{32}$/) });
  expect(ofCall).toMatchObject({ name: "execute_tool read_file", parentSpanId: ofRun.spanId });
});

test("python-guard denies the calls that its options name", async () => {
  const box = sandbox([reading("pay.csv"), reading("a.txt"), "done"]);
  await install(box, "python-guard");
  for (const name of ["pay.csv", "a.txt"]) box.write(name, "milk");
  box.write(USER_CONFIG, 'without: [orientation]\nplugins: [{ use: python-guard, options: { names: ["pay*"] } }]');
  const { all } = await box.json(["--dir", ".", "read them"]);
  expect(all("tool_result")).toMatchObject([
    { text: expect.stringContaining("pay.csv is private."), plugins: [{ name: "python-guard", action: "denied" }] },
    { status: "ok" },
  ]);
});
