import { expect, test } from "bun:test";
import { later } from "../support/cleanup.ts";
import { everythingOverHttp } from "../support/everything.ts";
import { call, calls } from "../support/ollama.ts";
import { realServer, sandbox } from "../support/sandbox.ts";

test("the filesystem server reads unasked, and writes only when allowed", async () => {
  const work = calls(call("read_text_file", { path: "a.txt" }), call("write_file", { path: "b.txt", content: "new" }));
  const box = sandbox([work, "done", work, "done"]).configure({
    mcpServers: { fs: realServer("filesystem", "./notes") },
  });
  box.write("notes/a.txt", "the gate code is 5120");
  const { code, stdout, stderr } = await box.run(["copy it"], { input: "y\n" });
  expect([code, stdout, box.exists("notes/b.txt")]).toEqual([6, "done\n", false]);
  expect(stderr).toContain("--allow fs/write_file");
  expect(box.ollama.results()[0]).toBe("the gate code is 5120");

  expect((await box.run(["--allow", "fs__write_*", "copy it"])).code).toBe(0);
  expect(box.read("notes/b.txt")).toBe("new");
});

test("--mcp starts the everything server and names it", async () => {
  const { command, args } = realServer("everything");
  const box = sandbox([calls(call("get-sum", { a: 2, b: 3 })), "done"]);
  const { all } = await box.json(["--mcp", `all="${command}" '${args[0]}'`, "sum"]);
  expect(all("tool_result")).toMatchObject([{ server: "all", status: "ok", text: expect.stringContaining("is 5") }]);
});

test("Streamable HTTP carries the configured headers", async () => {
  const origin = await everythingOverHttp("streamableHttp");
  const gate = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request) =>
      request.headers.get("x-key") === "sesame" ? fetch(`${origin}/mcp`, request) : new Response("no", { status: 401 }),
  });
  later(() => void gate.stop(true));
  const box = sandbox([calls(call("echo", { message: "hello" })), "done"]);
  await box.configure({ mcpServers: { web: { url: gate.url.href, headers: { "X-Key": "sesame" } } } }).run(["echo"]);
  expect(box.ollama.results()).toEqual(["Echo: hello"]);

  const { code, stderr } = await box.run(["--no-config", "--mcp", gate.url.href, "echo"]);
  expect(code).toBe(4);
  expect(stderr).toContain("401");
});
