import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox } from "../support/sandbox.ts";

test.each([
  ["Read docs/a.txt.", "/path/to/docs/a.txt", "docs/a.txt"],
  ["Read a.txt in /srv/gone", "/srv/gone/a.txt", "/srv/gone/a.txt"],
  ["Read a.txt", "/etc/a.txt", "/etc/a.txt"],
  ["Read my notes", "/path/to/a.txt", "/path/to/a.txt"],
])("for %j, the server gets %s as %s", async (prompt, written, sent) => {
  const box = sandbox([calls(call("read", { path: written, text: written })), "done"]).serve([readOnly("read")]);
  await box.run([prompt]);
  expect(box.serverCalls()).toEqual([{ path: sent, text: written }]);
});
