import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { httpServer } from "../support/http-server.ts";
import { call, calls, promptOf } from "../support/ollama.ts";
import { ADD, parseLines, readOnly, sandbox, tool, until } from "../support/sandbox.ts";

const ADDING = calls(call("add", { a: 2, b: 3 }));
const recordOf = (request) => /r\d+/.exec(promptOf(request))[0];
const saves = (request) =>
  request.messages.at(-1).role === "tool" ? "saved" : calls(call("save", { id: recordOf(request) }));
const records = (count) => Array.from({ length: count }, (_, index) => `r${index + 1}\n`).join("");
const stored = (box) => parseLines(box.read("out.jsonl"));

test("a server that dies in a call ends the run with 4, and the model is not asked to explain", async () => {
  const box = sandbox([calls(call("write"), call("add", { a: 2, b: 3 })), "Sorry."]);
  const { result, all } = await box.serve([tool("write", { crash: "out of cheese" }), ADD]).json(["--yes", "go"]);
  expect(result).toMatchObject({ exitCode: 4, text: "", error: { code: "server_failed" } });
  expect(result.error.message).toMatch(/exited with code 3[\s\S]*out of cheese[\s\S]*may or may not have taken effect/);
  expect(all("tool_result")).toMatchObject([{ status: "error" }]);
  expect([box.ollama.requests.length, box.serverCalls().length]).toEqual([1, 1]);
});

test("so does agent call", async () => {
  expect(
    (
      await sandbox()
        .serve([readOnly("look", { crash: "oops" })])
        .run(["call", "look"])
    ).code,
  ).toBe(4);
});

test.each([{ throws: "no such row" }, { result: { content: [], isError: true } }])(
  "a tool that answers with %j is no failure",
  async (answer) => {
    expect(
      (
        await sandbox([ADDING, "It has none."])
          .serve([{ ...ADD, ...answer }])
          .run(["add"])
      ).code,
    ).toBe(0);
  },
);

test("a call that outlasts callTimeout is told to the model, and fails the run", async () => {
  const box = sandbox([ADDING, "done"]);
  box.configure({ mcpServers: { math: { ...box.server({ tools: [{ ...ADD, sleep: 60_000 }] }), callTimeout: 0.2 } } });
  expect(await box.run(["add"])).toMatchObject({ code: 4, stdout: "done\n" });
  expect(box.ollama.results()[0]).toContain("no result within 0.2 s");
});

test("a server that died between two calls is started again", async () => {
  const kill = async () => {
    process.kill(box.serverPids()[0], "SIGKILL");
    await Bun.sleep(200);
    return ADDING;
  };
  const box = sandbox([kill, "done"]).serve();
  expect([(await box.run(["add"])).code, box.ollama.results()]).toEqual([0, ["5"]]);
});

test.each([
  ["answers 500", () => new Response("down", { status: 500 })],
  ["ends its stream", () => new Response(": hello\n\n", { headers: { "content-type": "text/event-stream" } })],
])("a remote server that %s fails the run", async (_name, answer) => {
  const { url } = httpServer((_request, { method }) => method === "tools/call" && answer());
  expect((await sandbox([ADDING, "Sorry."]).run(["--mcp", url, "add"])).code).toBe(4);
});

test.each([[[]], [["--require-tool", "save"]]])(
  "a batch stops when its server cannot start again, and resumes with the unsent record: %j",
  async (flags) => {
    const box = sandbox([saves]);
    const tools = [tool("save", { crash: "oops", crashOn: '"r3"' })];
    box.configure({ mcpServers: { math: box.server({ tools, tomb: box.path("tomb") }) } });
    const batch = () => box.run(["--each", "--yes", "--out", "out.jsonl", ...flags, "save"], { input: records(30) });
    expect((await batch()).code).toBe(4);
    expect(stored(box).map(({ status, wrote }) => `${status} ${wrote}`)).toEqual([
      "ok true",
      "ok true",
      "error true",
      "error false",
    ]);
    rmSync(box.path("tomb"));
    expect((await batch()).stderr).toMatch(/Record 3: .*not run again/);
    expect(
      box
        .serverCalls()
        .map(({ id }) => `${id}\n`)
        .join(""),
    ).toBe(records(30));
  },
);

test("one crash fails every record whose call it lost, and the batch goes on", async () => {
  const box = sandbox([saves]).serve([readOnly("save", { sleep: 400 })]);
  const args = ["--each", "-j", "4", "--out", "out.jsonl", "save"];
  const running = box.start(args, { input: records(8) });
  await until(() => box.serverCalls().length === 4);
  process.kill(box.serverPids()[0], "SIGKILL");
  expect((await running.done).code).toBe(4);
  expect(stored(box).map(({ exitCode }) => exitCode)).toEqual([4, 4, 4, 4, 0, 0, 0, 0]);
  expect([(await box.run(args, { input: records(8) })).code, box.serverCalls().length]).toEqual([0, 12]);
});

test("a server that dies in every call does not use the batch up", async () => {
  const box = sandbox([saves]).serve([tool("save", { crash: "oops" })]);
  const { code } = await box.run(["--each", "--yes", "save"], { input: records(30) });
  expect([code, box.serverCalls().length]).toEqual([4, 3]);
});
