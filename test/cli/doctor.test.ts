import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { parseLines, sandbox, tool } from "../support/sandbox.ts";

const HEALTHY = [
  calls(call("get_weather", { city: "Paris" })),
  calls(call("calculate", { expression: "1234 * 5678" })),
  "7,006,652",
];

async function examine(box, options) {
  const { code, stdout } = await box.run(["doctor", "--json"], options);
  const having = (status) => parseLines(stdout).filter((finding) => finding.status === status);
  return {
    code,
    checks: (status) => having(status).map(({ check }) => check),
    warnings: having("warn")
      .map(({ message }) => message)
      .join("\n"),
  };
}

test("a healthy set-up passes every stage", async () => {
  const { code, checks } = await examine(sandbox(HEALTHY).serve());
  expect([code, checks("ok")]).toEqual([
    0,
    ["config", "ollama", "model", "bare call", "plugins", "server math", "tools", "whole chain"],
  ]);
});

test("it goes past a dead Ollama and a dead server", async () => {
  const box = sandbox();
  box.configure({ mcpServers: { dead: box.server({ exit: 1 }), math: box.server() } }).ollama.stop();
  const { code, checks } = await examine(box);
  expect([code, checks("fail"), checks("skip")]).toEqual([3, ["ollama", "server dead"], ["whole chain"]]);
  expect(checks("ok")).toContain("server math");
});

test("it goes past a broken config, and tells a model's fault from a server's", async () => {
  const box = sandbox(["It is sunny."]).configure({ modle: "x" });
  const { code, stdout } = await box.run(["doctor"]);
  expect(code).toBe(2);
  expect(stdout).toMatch(/^fail {2}config: .*Did you mean model[\s\S]*fail {2}bare call: .*\n.*the model's fault/);
});

test("it warns of each known trap", async () => {
  const box = sandbox(HEALTHY, { version: "0.11.4", loaded: [{ name: "tiny:latest", size: 10, size_vram: 6 }] });
  const odd = [
    tool("bare", { description: "" }),
    tool("odd", { inputSchema: { type: "object", required: ["ghost"] } }),
  ];
  const tools = [...odd, ...Array.from({ length: 20 }, (_, index) => tool(`t${index}`))];
  const { command, args } = box.server({ tools, banner: "ready!\n" });
  box.configure({ mcpServers: { s: { command, args: [...args, "/"] } } });
  const { code, warnings } = await examine(box, { env: { OLLAMA_HOST: `0.0.0.0:${box.ollama.port}` } });
  expect(code).toBe(0);
  for (const words of [
    "no authentication",
    "0.12.6",
    "40% of the model",
    "whole drive",
    "ready!",
    "choose them: bare",
    "not list: odd",
    "a lot",
  ]) {
    expect(warnings).toContain(words);
  }
});
