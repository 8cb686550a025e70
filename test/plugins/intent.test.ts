import { expect, test } from "bun:test";
import { edit, onFiles, read, takes, write } from "../support/files.ts";
import { call, calls } from "../support/ollama.ts";
import { sandbox, tool } from "../support/sandbox.ts";

const switches = [
  tool("turn_off", { inputSchema: takes("name"), throws: "No such device" }),
  tool("turn_on", { inputSchema: takes("name") }),
];
const inTurn = (...list) => [...list.map((one) => calls(one)), "Done."];

test.each([
  [false, 1],
  [true, 2],
  ["no verdict", 1],
])("after a failed change, where the model says %j of another kind, %d calls are made", async (fits, count) => {
  const box = sandbox(inTurn(call("turn_off", { name: "lamp" }), call("turn_on", { name: "lamp" })), { fits });
  const { code } = await box.serve(switches).run(["--yes", "--tool-mode", "native", "lamp off"]);
  expect([code, box.serverCalls().length]).toEqual([7, count]);
  expect(box.ollama.questions[0].messages.at(-1).content).toStartWith(
    'Request: lamp off\nTool: turn_on {"name":"lamp"}',
  );
});

test("the same tool with other values, or another way to write the same file, needs no question", async () => {
  const box = onFiles(
    inTurn(
      edit("list.txt", "beans", "milk"),
      edit("list.txt", "tea", "milk"),
      read("list.txt"),
      write("list.txt", "eggs\nrice\nmilk\n"),
    ),
    { fits: false },
  );
  expect([(await box.run(["--yes", "--tool-mode", "native", "add milk"])).code, box.ollama.questions]).toEqual([0, []]);
});
