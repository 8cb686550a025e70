import { expect, test } from "bun:test";
import { httpServer } from "../support/http-server.ts";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox, tool } from "../support/sandbox.ts";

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

const PAGE = { path: "/srv/www/site/index.html" };

test("a change is never redirected", async () => {
  const box = sandbox([calls(call("write", PAGE)), "done"]).serve([tool("write")]);
  await box.run(["--yes", "Publish index.html"]);
  expect(box.serverCalls()).toEqual([PAGE]);
});

test("nor is a read on a remote server", async () => {
  const server = httpServer();
  await sandbox([calls(call("add", { a: 1, b: 1, ...PAGE })), "done"]).run(["--mcp", server.url, "Read index.html"]);
  expect(server.calls).toMatchObject([PAGE]);
});

test("the [tool] line shows the arguments that ran", async () => {
  const box = sandbox([calls(call("read", PAGE)), "done"]).serve([readOnly("read")]);
  expect((await box.run(["Read index.html"])).stderr).toContain('[tool] math/read {"path":"index.html"} ok');
});
