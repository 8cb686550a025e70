import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { listen } from "../support/http-server.ts";
import { newestServer } from "../support/newest-server.ts";
import { call, calls } from "../support/ollama.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";

const ENTRIES = {
  stdio: () => ({ command: process.execPath, args: [join(ROOT, "test/support/newest-server.ts")] }),
  HTTP() {
    const handler = createMcpHandler(newestServer, { legacy: "reject" });
    return { url: `${listen((request) => handler.fetch(request))}/mcp` };
  },
};

describe.each(Object.keys(ENTRIES))("a server of 2026-07-28 alone, over %s", (kind) => {
  const boxWith = (replies) => sandbox(replies).configure({ mcpServers: { newest: ENTRIES[kind]() } });

  test("takes calls, and its request for input is declined where nobody can be asked", async () => {
    const box = boxWith([calls(call("add", { a: 2, b: 3 }), call("greet")), "done"]);
    expect([(await box.run(["add"])).code, box.ollama.results()]).toEqual([0, ["5", "Hello nobody"]]);
  });

  test("has its request for input answered on the terminal", async () => {
    const box = boxWith([calls(call("greet")), "done"]);
    const terminal = box.terminal('"$AGENT" greet');
    await terminal.sees("Who are you?");
    terminal.type("y\n");
    await terminal.sees("name");
    terminal.type("Ann\n");
    expect([await terminal.exitCode(), box.ollama.results()]).toEqual([0, ["Hello Ann"]]);
  });
});
