import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { sandbox } from "../support/sandbox.ts";

// Not even root can write below /proc.
const UNWRITABLE = "/proc/self/fdinfo";

test.each([undefined, "", UNWRITABLE])("a TypeScript config and a server work with HOME=%p", async (HOME) => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), "5"]).serve();
  // With no HOME the account's own folder serves, and a test must not read the configs there.
  const env = { HOME, XDG_CONFIG_HOME: HOME ? undefined : box.home };
  expect(await box.run(["add"], { env })).toMatchObject({ code: 0, stdout: "5\n" });
  expect(box.ollama.results()).toEqual(["5"]);
});

test("what has to be stored names its folder when HOME cannot be written to, and the answer is not lost", async () => {
  const box = sandbox().serve();
  const env = { HOME: UNWRITABLE };
  expect((await box.json(["--lazy", "hi"], { env })).result).toMatchObject({
    exitCode: 0,
    notices: ["tools_not_remembered"],
  });
  expect(await box.run(["--session", "s", "hi"], { env })).toMatchObject({
    code: 2,
    stdout: "ok\n",
    stderr: expect.stringContaining(UNWRITABLE),
  });
});
