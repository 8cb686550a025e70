import { expect, test } from "bun:test";
import { createAgent } from "pipe-agent";
import { selectTools } from "pipe-agent/plugins";
import { later } from "../support/cleanup.ts";
import { call, calls, never } from "../support/ollama.ts";
import { isAlive, RISKY_ADD, readOnly, sandbox, until } from "../support/sandbox.ts";

function agentOn(box, config = {}) {
  const agent = createAgent({ host: box.ollama.url, model: "tiny", ...config });
  later(agent.close);
  return agent;
}

test("runs share the servers and the plugins' set-up, and nothing else", async () => {
  const box = sandbox([
    ({ messages }) => (messages.at(-1).role === "user" ? calls(call("add", { a: 2, b: 3 })) : messages.at(-1).content),
  ]);
  const seen = [];
  const note = (hook) => () => void seen.push(hook);
  const plugins = [{ name: "p", setup: note("setup"), state: note("state"), teardown: note("teardown") }];
  const agent = agentOn(box, { mcpServers: { math: box.server({ tools: [RISKY_ADD] }) }, plugins });

  expect((await Array.fromAsync(agent.run({ prompt: "add", ask: () => "yes" }))).at(-1)).toMatchObject({
    exitCode: 0,
    text: "5",
  });
  expect((await Array.fromAsync(agent.run({ prompt: "add" }))).at(-1).exitCode).toBe(6);
  await agent.close();
  expect(seen).toEqual(["setup", "state", "state", "teardown"]);
  expect(box.serverPids().map(isAlive)).toEqual([false]);
});

test("a signal ends a run with a result, and leaving the loop cancels one", async () => {
  const signals = [];
  const agent = agentOn(sandbox([(_body, request) => signals.push(request.signal) && never()]));
  const events = await Array.fromAsync(agent.run({ prompt: "hi", signal: AbortSignal.abort() }));
  expect(events).toMatchObject([{ type: "result", exitCode: 130 }]);
  for await (const _start of agent.run({ prompt: "hi" })) {
    await until(() => signals.length > 0);
    break;
  }
  await until(() => signals[0].aborted);
});

test("a run after Ollama was down starts afresh", async () => {
  const models = {};
  const agent = agentOn(sandbox(["ok"], { models }));
  expect((await Array.fromAsync(agent.run({ prompt: "hi" }))).at(-1).error.code).toBe("model_missing");
  models.tiny = {};
  expect((await Array.fromAsync(agent.run({ prompt: "hi" }))).at(-1).text).toBe("ok");
});

test("a faulty config throws at once", () => {
  expect(() => createAgent({ modle: "x" })).toThrow("Did you mean model?");
});

const resultOf = async (events) => (await Array.fromAsync(events)).at(-1);
const echo = ({ messages }) => messages.at(-1).content;

test("runs that go on together each have their own model, format, tools and asker", async () => {
  const reply = ({ model, tools, format, messages }) =>
    format
      ? '"b"'
      : messages.at(-1).role === "user" && tools
        ? calls(call(tools[0].function.name, { a: 1, b: 2 }))
        : `${model}: ${messages.at(-1).content}`;
  const box = sandbox([reply], { models: { tiny: {}, big: {} } });
  const agent = agentOn(box, {
    mcpServers: { math: box.server({ tools: [RISKY_ADD, readOnly("look", { text: "seen" })] }) },
  });
  const results = await Promise.all(
    [
      { ask: () => "yes" },
      { model: "big", tools: ["look"] },
      { tools: [], choice: ["a", "b"] },
      { model: "absent" },
      {},
    ].map((own) => resultOf(agent.run({ prompt: "go", ...own }))),
  );
  expect(results).toMatchObject([
    { text: "tiny: 3" },
    { text: "big: seen" },
    { data: "b" },
    { exitCode: 3 },
    { exitCode: 6 },
  ]);
  expect(box.serverPids()).toHaveLength(1);
});

test("a run's tools cannot widen the config's, and a faulty setting is its result", async () => {
  const box = sandbox();
  const agent = agentOn(box, {
    tools: ["look"],
    mcpServers: { math: box.server({ tools: [RISKY_ADD, readOnly("look")] }) },
  });
  await resultOf(agent.run({ prompt: "go", tools: ["*"] }));
  expect(box.ollama.offered()).toEqual(["look"]);
  expect((await resultOf(agent.run({ prompt: "go", choice: "a" }))).exitCode).toBe(2);
});

test("a session goes on between the library and the command", async () => {
  const box = sandbox(["one", "two"]);
  const { XDG_STATE_HOME } = process.env;
  later(
    () => void (XDG_STATE_HOME ? Object.assign(process.env, { XDG_STATE_HOME }) : delete process.env.XDG_STATE_HOME),
  );
  process.env.XDG_STATE_HOME = `${box.home}/.local/state`;
  await resultOf(agentOn(box).run({ prompt: "first", session: "s" }));
  await box.run(["--session", "s", "second"]);
  expect(box.ollama.requests[1].messages.slice(1).map(({ content }) => content)).toEqual(["first", "one", "second"]);
});

test("a batch gives its results in order, and resumes from its file", async () => {
  const box = sandbox([echo]);
  const batch = { prompt: "Greet {{name}}", jobs: 2, out: box.path("out.jsonl") };
  const agent = agentOn(box);
  await Array.fromAsync(agent.batch({ ...batch, records: [{ name: "a" }] }));
  expect(
    await Array.fromAsync(agent.batch({ ...batch, records: [{ name: "a" }, { nom: "b" }, { name: "c" }] })),
  ).toMatchObject([
    { line: 1, text: "Greet a", input: { name: "a" } },
    { line: 2, exitCode: 2 },
    { line: 3, text: "Greet c" },
  ]);
  expect(box.ollama.requests).toHaveLength(2);
});

test("a batch reads no further than its reader, and one that cannot go on ends with a result", async () => {
  const box = sandbox([echo]);
  function* endless() {
    for (;;) yield "again";
  }
  const agent = agentOn(box);
  for await (const { line } of agent.batch({ prompt: "Say", records: endless() })) if (line === 2) break;
  expect(box.ollama.requests.length).toBeLessThan(6);
  box.ollama.stop();
  expect(await Array.fromAsync(agent.batch({ prompt: "Say", records: endless() }))).toMatchObject([
    { error: { code: "ollama_unreachable" } },
  ]);
});

test("a record that runs out of time while the model is asked for all fails alone", async () => {
  let asked = 0;
  const silence = { chunks: { [Symbol.asyncIterator]: () => ({ next: never }) } };
  const box = sandbox(["ok"], { models: { tiny: { weights: 1e9 } }, task: () => (asked++ ? "alone" : silence) });
  const agent = agentOn(box, { mcpServers: { math: box.server() }, timeout: 1.5 });
  const results = await Array.fromAsync(agent.batch({ prompt: "sum up", records: ["a", "b", "c"] }));
  expect([results.map(({ exitCode }) => exitCode), asked]).toEqual([[5, 0, 0], 2]);
});

test("each batch has its own look at the files and its own choice of tools", async () => {
  const box = sandbox(["ok"]);
  const tools = "apple bread cheese dates eggs figs grapes honey ice jam kale lemons"
    .split(" ")
    .map((name) => readOnly(name));
  const agent = agentOn(box, {
    mcpServers: { shop: box.server({ tools }) },
    dir: [box.dir],
    plugins: [selectTools({ above: 10 })],
  });
  for (const food of ["kale", "lemons"]) {
    box.write(`${food}.txt`, "x");
    await Array.fromAsync(agent.batch({ prompt: `buy ${food}`, records: ["a", "b"] }));
    expect(box.ollama.offered(-1)[0]).toBe(food);
    expect(box.ollama.texts.at(-1)).toContain(`${food}.txt`);
  }
});

test("a plugin may have every hook that its type has", async () => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), echo]);
  const plugins = [{ name: "late", afterApproval: () => ({ deny: "It is too late." }) }];
  const agent = agentOn(box, { mcpServers: { math: box.server({ tools: [RISKY_ADD] }) }, plugins });
  expect((await resultOf(agent.run({ prompt: "add", ask: () => "yes" }))).text).toContain("too late");
});
