import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, readOnly, realServer, sandbox } from "../support/sandbox.ts";

const withManyTools = (replies) => {
  const box = sandbox(replies);
  const weather = readOnly("forecast", { description: "Get the weather in a city" });
  return box.configure(
    { mcpServers: { fs: realServer("filesystem", "."), misc: box.server({ tools: [ADD, weather] }) } },
    "selectTools({ above: 10 })",
  );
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
  const box = sandbox().serve([...many(900, "Renames a file."), readOnly("forecast")]);
  await box.run(["--require-tool", "forecast", "Rename a.txt to b.txt"]);
  expect(box.ollama.offered()).toContainValues(["forecast", "find_tools"]);
});

const many = (count, description) => Array.from({ length: count }, (_, at) => readOnly(`tool_${at}`, { description }));

test("a list that fits is offered whole, and is the same from job to job", async () => {
  const box = sandbox().serve(many(30, "Reads a key."));
  for (const prompt of ["who is customer 17?", "tool 3"]) await box.run([prompt]);
  expect(box.ollama.offered(0)).toHaveLength(30);
  expect(box.ollama.requests[1].tools).toEqual(box.ollama.requests[0].tools);
});

test("a list that is too long is described briefly, and a tool whose call fails is described whole", async () => {
  const tools = many(50, `Reads a key. ${"It has rules. ".repeat(50)}`).map((tool) => ({
    ...tool,
    throws: "no such key",
  }));
  const box = sandbox([calls(call("tool_9")), "no"]).serve(tools);
  await box.run(["--num-ctx", "8192", "who is customer 17?"]);
  expect(box.ollama.requests[0].tools.map((tool) => tool.function.description)).toEqual(Array(50).fill("Reads a key."));
  expect(box.ollama.results()[0]).toContain("It has rules.");
});

test("where the model's template makes the list too long after all, the tools are chosen", async () => {
  const refusal = { status: 400, error: "request (9000 tokens) exceeds the available context size (8192 tokens)" };
  const box = sandbox([({ tools }) => (tools.length > 20 ? refusal : "ok")]).serve(many(100, "Reads a key."));
  expect(await box.run(["who is customer 17?"])).toMatchObject({ code: 0, stdout: "ok\n" });
  expect(box.ollama.offered(-1)).toContain("find_tools");
});
