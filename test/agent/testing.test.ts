import { expect, mock, test } from "bun:test";
import { runScripted } from "pipe-agent/testing";
import { tool } from "../support/sandbox.ts";

const risky = { name: "p", tools: [{ ...tool("wipe"), run: () => "wiped" }] };

test("a scripted run goes through the real gates, and shows what the model was sent", async () => {
  const replies = [{ calls: [{ name: "wipe" }] }, "Done."];
  const asked = await runScripted({ plugins: [risky] }, { prompt: "wipe it", replies, ask: () => "yes" });
  expect(asked.result).toMatchObject({ exitCode: 0, text: "Done.", model: "scripted" });
  expect(asked.requests.map(({ messages }) => messages.at(-1).text)).toEqual(["wipe it", "wiped"]);
  expect((await runScripted({ plugins: [risky] }, { replies })).result.error.code).toBe("needs_approval");
});

test("a script that runs out fails the run, and the plugins are still torn down", async () => {
  const teardown = mock();
  const plugins = [{ name: "p", afterModel: () => ({ retry: "again" }), teardown }];
  const { result } = await runScripted({ plugins }, { replies: ["once"] });
  expect(result.error.message).toBe("The script has no reply 2.");
  expect(teardown).toHaveBeenCalledTimes(1);
});
