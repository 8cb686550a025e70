import { expect, test } from "bun:test";
import { createAgent } from "pipe-agent";
import { later } from "../support/cleanup.ts";
import { call, calls, never } from "../support/ollama.ts";
import { isAlive, RISKY_ADD, sandbox, until } from "../support/sandbox.ts";

function agentOn(box, config = {}) {
  const agent = createAgent({ host: box.ollama.url, model: "tiny", ...config });
  later(agent.close);
  return agent;
}

test("runs share the servers and the plugins' set-up, and nothing else", async () => {
  const box = sandbox([
    ({ messages }) => (messages.length === 1 ? calls(call("add", { a: 2, b: 3 })) : messages.at(-1).content),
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
