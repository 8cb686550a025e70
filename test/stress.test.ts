// Runs with seeded faults. STRESS_RUNS sets how many, and a failing seed runs alone with `-t "seed N$"`.

import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import * as fc from "fast-check";
import { EDITS } from "./support/edits.ts";
import { call, calls, promptOf } from "./support/ollama.ts";
import { parseLines, readOnly, sandbox, tool, until } from "./support/sandbox.ts";

const RUNS = Number(process.env.STRESS_RUNS ?? 60);
/** More than a pipe holds, so that a reader that closes early cannot have got it all. */
const PIECES = Array.from({ length: 20 }, (_, index) => `${"word ".repeat(1000)}${index}.`);
const ANSWER = PIECES.join("");
const RECORDS = ["r1", "r2", "r3"];

const plan = fc.record({
  output: fc.constantFrom("text", "json", "each"),
  steps: fc.array(fc.array(fc.constantFrom("look", "change"), { minLength: 1, maxLength: 3 }), { maxLength: 3 }),
  server: fc.constantFrom("plain", "behind a shell", "stubborn", "lazy"),
  fault: fc.constantFrom("none", "stream ends", "stream breaks", "stream errs", "server killed", "signal", "reader"),
  signal: fc.constantFrom("SIGINT", "SIGTERM", "SIGHUP"),
  /** Which request or call the fault hits, and where in it. */
  target: fc.nat(3),
  moment: fc.nat(19),
});

/** Each call carries a name of its own, so that the server's log shows one that ran twice. */
function model({ steps, fault, target, moment }, onRequest) {
  let requests = 0;
  return ({ messages }) => {
    const record = /r\d/.exec(promptOf({ messages }))?.[0];
    const step = messages.filter(({ role }) => role === "assistant").length;
    const reply = steps[step]
      ? calls(...steps[step].map((name, at) => call(name, { id: `${record}.${step}.${at}` })))
      : { text: PIECES };
    const isHit = requests++ === target % (steps.length + 1);
    if (isHit) onRequest();
    if (!isHit || !fault.startsWith("stream")) return reply;
    const message = reply.calls ? { tool_calls: reply.calls } : { content: PIECES.slice(0, moment).join("") };
    const sent = `${JSON.stringify({ message: { role: "assistant", content: "", ...message } })}\n`;
    if (fault === "stream errs") return new Response(`${sent}{"error":"the runner has stopped"}\n`);
    if (fault === "stream ends") return new Response(sent + sent.slice(0, moment));
    return new Response(new ReadableStream({ start: (stream) => stream.enqueue(sent) }));
  };
}

function serverFor(box, { server }) {
  const tools = [readOnly("look", { sleep: 10 }), tool("change", { sleep: 30 })];
  const { command, args } = box.server({ tools, stubborn: server === "stubborn" });
  if (server === "behind a shell") return { command: "sh", args: ["-c", '"$@"; :', "sh", command, ...args] };
  return { command, args, lazy: server === "lazy" };
}

async function runPlan(chosen) {
  const { output, steps, fault, signal, target, moment } = chosen;
  const requested = Promise.withResolvers();
  const box = sandbox([model(chosen, requested.resolve)]);
  box.configure({ mcpServers: { math: serverFor(box, chosen) }, yes: true, numCtx: 32768 });
  if (chosen.server === "lazy") await box.run(["--dry-run", "remember the tools"]);
  const flags = { text: "", json: "--json", each: "--each -j 2" }[output];
  const input = output === "each" ? RECORDS.join("\n") : RECORDS[0];
  const command = fault === "reader" ? `"$AGENT" ${flags} go | head -c ${moment * 100}` : `exec "$AGENT" ${flags} go`;
  const running = box.spawn(["bash", "-o", "pipefail", "-c", command], { input });
  const after = (event, ms, strike) => Promise.race([event, running.done]).then(() => Bun.sleep(ms).then(strike));

  if (fault === "stream breaks") await after(requested.promise, moment, box.ollama.stop);
  // Half the signals come during start-up, and half around a request.
  if (fault === "signal") await after(moment % 2 ? requested.promise : 0, moment * 6, () => running.child.kill(signal));
  if (fault === "server killed" && steps.length > 0) {
    await until(() => box.serverCalls().length > target % steps.flat().length);
    await Bun.$`kill -9 ${box.serverPids().at(-1)}`.quiet().nothrow();
  }
  return { box, ...(await running.done), wasKilledOutright: running.child.signalCode !== null };
}

test.each(Array.from({ length: RUNS }, (_, seed) => seed))("seed %i", async (seed) => {
  const [chosen] = await fc.sample(fc.noBias(plan), { seed, numRuns: 1 });
  const { box, code, stdout, stderr, wasKilledOutright } = await runPlan(chosen);
  const { output, fault, steps } = chosen;
  const story = `${JSON.stringify(chosen)} exited ${code}: ${stderr}`;
  const records = output === "each" ? RECORDS.length : 1;

  // Every server has the sandbox's path in its arguments. One that was sent SIGKILL may take a moment to go.
  const orphans = () => Bun.spawnSync(["pgrep", "-f", box.top]).stdout.toString();
  await until(() => orphans() === "", `no orphans: ${story}`, 100);

  const ids = box.serverCalls().map(({ id }) => id);
  expect(ids, story).toEqual([...new Set(ids)]);

  const expected = { none: [0], "server killed": [0, 4], reader: [141], signal: [0, 129, 130, 143] }[fault];
  expect(expected ?? (output === "each" ? [1, 3] : [3]), story).toContain(code);
  // Exit 0 after a kill is true only if no call was lost.
  if (fault === "none" || (fault === "server killed" && code === 0))
    expect(ids, story).toHaveLength(steps.flat().length * records);
  if (output === "json" && fault !== "reader" && !wasKilledOutright) {
    expect(parseLines(stdout).at(-1), story).toMatchObject({
      type: "result",
      ...(code === 0 && { exitCode: 0, text: ANSWER }),
    });
  }
  if (output !== "json" && code === 0) expect(stdout === `${ANSWER}\n`.repeat(records), story).toBe(true);
});

const BATCH = Array.from({ length: 8 }, (_, index) => `r${index + 1}`);

const batchPlan = fc.record({
  jobs: fc.constantFrom("1", "3"),
  name: fc.constantFrom("look", "change"),
  /** Each run but the last meets a fault at some call, and its --out is then edited. */
  rounds: fc.array(
    fc.record({
      fault: fc.constantFrom("server dies", "server dies for good", "SIGKILL", "SIGTERM"),
      after: fc.nat(3),
      edit: fc.constantFrom(...Object.keys(EDITS)),
    }),
    { minLength: 1, maxLength: 2 },
  ),
});

test.each(Array.from({ length: Math.ceil(RUNS / 4) }, (_, seed) => seed))("a resumed batch, seed %i", async (seed) => {
  const [chosen] = await fc.sample(fc.noBias(batchPlan), { seed, numRuns: 1 });
  const { jobs, name, rounds } = chosen;
  const story = JSON.stringify(chosen);
  const box = sandbox([
    ({ messages }) =>
      messages.at(-1).role === "tool"
        ? messages.at(-1).content
        : calls(call(name, { id: /r\d/.exec(promptOf({ messages }))[0] })),
  ]);
  const tools = [readOnly("look", { sleep: 30 }), tool("change", { sleep: 30 })];
  box.configure({ mcpServers: { math: box.server({ tools, tomb: box.path("tomb") }) }, yes: true });
  const start = () => box.start(["--each", "-j", jobs, "--out", "out.jsonl", "go"], { input: BATCH.join("\n") });

  for (const { fault, after, edit } of rounds) {
    const [before, running] = [box.serverCalls().length, start()];
    await until(() => box.serverCalls().length > before + after || running.child.exitCode !== null);
    if (fault === "server dies for good") box.write("tomb", "");
    if (fault.startsWith("SIG")) running.child.kill(fault);
    else await Bun.$`kill -9 ${box.serverPids().at(-1)}`.quiet().nothrow();
    await running.done;
    rmSync(box.path("tomb"), { force: true });
    box.write("out.jsonl", EDITS[edit](box.read("out.jsonl")));
  }

  const { code } = await start().done;
  const results = parseLines(box.read("out.jsonl"));
  const ids = box.serverCalls().map(({ id }) => id);
  expect(
    results.map(({ input }) => input),
    story,
  ).toEqual(BATCH);
  if (name === "change") expect(ids, story).toEqual([...new Set(ids)]);
  for (const { input, status, text, wrote } of results) {
    // A record is done with its call's real result, or it may have written and was left to a person.
    if (status === "ok") expect(text, story).toBe(JSON.stringify({ id: input }));
    else expect([name, wrote], story).toEqual(["change", true]);
  }
  expect(code, story).toBe(results.every(({ status }) => status === "ok") ? 0 : 1);
});
