// `agent serve` under the official conformance suite and the official Python client. `npm run test:servers` runs it.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { later } from "../support/cleanup.ts";
import { listen } from "../support/http-server.ts";
import { call, calls } from "../support/ollama.ts";
import { AGENT, RISKY_ADD, ROOT, sandbox } from "../support/sandbox.ts";

/** The suite speaks only HTTP, so each message is passed on to stdio as it is. */
async function bridgeTo(box) {
  const stdio = new StdioClientTransport({
    command: AGENT,
    args: ["serve"],
    env: box.env,
    cwd: box.dir,
    stderr: "ignore",
  });
  const http = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => "1" });
  let relatedRequestId;
  http.onmessage = (message) => {
    if (message.method && "id" in message) relatedRequestId = message.id;
    stdio.send(message);
  };
  stdio.onmessage = (message) => http.send(message, message.method && { relatedRequestId }).catch(() => {});
  await stdio.start();
  later(() => stdio.close());
  return `${listen((request) => http.handleRequest(request))}/mcp`;
}

/** A scenario calls a tool by a fixed name, so a script has that name. The others need resources, prompts, media or HTTP. */
const SCENARIOS = {
  "server-initialize": [],
  ping: [],
  "tools-list": [],
  "tools-call-simple-text": ["test_simple_text", ["Some text"]],
  "tools-call-error": ["test_error_handling", [{ status: 400, error: "no" }]],
  "tools-call-with-progress": [
    "test_tool_with_progress",
    [1, 2].map((a) => calls(call("add", { a, b: 1 }))).concat("done"),
  ],
  "tools-call-elicitation": [
    "test_elicitation",
    [calls(call("add", { a: 1, b: 1 })), "done"],
    "parameters: { message: {} }\nask: [add]",
  ],
};

test.each(Object.keys(SCENARIOS))("the server scenario %s passes", async (scenario) => {
  const [name = "unused", replies, settings = ""] = SCENARIOS[scenario];
  const box = sandbox(replies).serve();
  box.write(`../home/.config/agent/scripts/${name}.md`, `---\n${settings}\n---\nGo`);
  const suite = join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
  const { code, stdout, stderr } = await box.shell(
    `"${process.execPath}" "${suite}" server --url ${await bridgeTo(box)} --scenario ${scenario}`,
  );
  expect([code, stdout + stderr]).toEqual([0, expect.stringMatching(/Passed: [1-9]\d*\/\d+, 0 failed/)]);
});

test("the official Python client calls ask, hears its progress and approves a call", async () => {
  const box = sandbox([calls(call("add", { a: 2, b: 3 })), "It is 5."]).serve([RISKY_ADD]);
  const client = join(import.meta.dir, "serve_client.py");
  const child = Bun.spawn(["uv", "run", "--quiet", client, AGENT, JSON.stringify(box.env)], {
    cwd: box.dir,
    stderr: "inherit",
  });
  expect([await child.stdout.text(), box.serverCalls()]).toEqual([
    "Waiting for tiny\nCalling math/add\nIt is 5.\n",
    [{ a: 2, b: 3 }],
  ]);
}, 120_000);
