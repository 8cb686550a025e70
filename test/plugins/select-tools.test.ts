import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, readOnly, realServer, sandbox } from "../support/sandbox.ts";

const withManyTools = (replies) => {
  const box = sandbox(replies);
  const weather = readOnly("forecast", { description: "Get the weather in a city" });
  return box.configure({
    mcpServers: { fs: realServer("filesystem", "."), misc: box.server({ tools: [ADD, weather] }) },
  });
};

test("only the tools that fit are offered, the same at each step", async () => {
  const box = withManyTools([calls(call("list_directory", { path: "." })), "done"]);
  await box.run(["Which files are in this folder?"]);
  expect(box.ollama.offered(0)).toContainValues(["list_directory", "find_tools"]);
  expect(box.ollama.offered(0)).not.toContain("forecast");
  expect(box.ollama.offered(1)).toEqual(box.ollama.offered(0));
});

test("the model can find the others, which are added to those it has", async () => {
  const box = withManyTools([calls(call("find_tools", { need: "weather" })), "done"]);
  await box.run(["Rename a.txt to b.txt"]);
  expect(box.ollama.offered(1)).toContainValues([...box.ollama.offered(0), "forecast"]);
  expect(box.ollama.offered(0)).not.toContain("forecast");
});

test.each(["Wie wird das Wetter morgen?", "明天天气怎么样"])("%s gets tools of every server", async (prompt) => {
  const box = withManyTools();
  await box.run([prompt]);
  expect(box.ollama.offered()).toContainValues(["read_file", "forecast"]);
});

test("a required tool is always offered", async () => {
  const box = withManyTools();
  await box.run(["--require-tool", "forecast", "Rename a.txt to b.txt"]);
  expect(box.ollama.offered()).toContain("forecast");
});
