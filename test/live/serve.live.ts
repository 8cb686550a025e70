// `agent serve` under the official conformance suite and the official Python client. `npm run test:servers` runs it.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { later } from "../support/cleanup.ts";
import { listen } from "../support/http-server.ts";
import { call, calls } from "../support/ollama.ts";
import { AGENT, RISKY_ADD, ROOT, sandbox } from "../support/sandbox.ts";

const [CLASSIC, NEWEST] = ["2025-11-25", "2026-07-28"];

/** The suite speaks only HTTP, so each message is passed on to stdio as it is. */
async function bridgeTo(box, revision) {
  const stdio = new StdioClientTransport({
    command: AGENT,
    args: ["serve"],
    env: box.env,
    cwd: box.dir,
    stderr: "ignore",
  });
  await stdio.start();
  later(() => stdio.close());
  return `${listen(revision === NEWEST ? statelessRelay(stdio) : sessionRelay(stdio))}/mcp`;
}

function sessionRelay(stdio) {
  const http = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => "1" });
  let relatedRequestId;
  http.onmessage = (message) => {
    if (message.method && "id" in message) relatedRequestId = message.id;
    stdio.send(message);
  };
  stdio.onmessage = (message) => http.send(message, message.method && { relatedRequestId }).catch(() => {});
  return (request) => http.handleRequest(request);
}

/** Each request stands alone, and its reply ends its stream. */
const statelessRelay = (stdio) => async (request) => {
  const message = await request.json();
  const events = [];
  await new Promise((resolve) => {
    stdio.onmessage = (reply) => {
      events.push(`event: message\ndata: ${JSON.stringify(reply)}\n\n`);
      if (reply.id === message.id) resolve();
    };
    stdio.send(message);
    if (!("id" in message)) resolve();
  });
  return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
};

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

const APPROVED = [[calls(call("add", { a: 1, b: 1 })), "done"], "ask: [add]"];
const BOTH = ["tools-list", "tools-call-simple-text", "tools-call-error", "tools-call-with-progress"];
/** Left out are those that want a question under a name of their own, or several at once. */
const NEWEST_SCENARIOS = {
  ...Object.fromEntries(BOTH.map((name) => [name, SCENARIOS[name]])),
  "input-required-result-result-type": ["test_input_required_result_elicitation", ...APPROVED],
  "input-required-result-missing-input-response": ["test_input_required_result_elicitation", ...APPROVED],
  "input-required-result-tampered-state": ["test_input_required_result_tampered_state", ...APPROVED],
  "input-required-result-unsupported-methods": [],
  "input-required-result-validate-input": ["test_input_required_result_elicitation", ...APPROVED],
};
const CASES = Object.entries({ [CLASSIC]: SCENARIOS, [NEWEST]: NEWEST_SCENARIOS }).flatMap(([revision, scenarios]) =>
  Object.entries(scenarios).map(([scenario, script]) => [scenario, revision, script]),
);

test.each(CASES)("the server scenario %s of %s passes", async (scenario, revision, script) => {
  const [name = "unused", replies, settings = ""] = script;
  const box = sandbox(replies).serve();
  box.write(`../home/.config/agent/scripts/${name}.md`, `---\n${settings}\n---\nGo`);
  const suite = join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
  const { code, stdout, stderr } = await box.shell(
    `"${process.execPath}" "${suite}" server --url ${await bridgeTo(box, revision)} --scenario ${scenario} --spec-version ${revision}`,
  );
  expect([code, stdout + stderr]).toEqual([0, expect.stringMatching(/Passed: [1-9]\d*\/\d+, 0 failed/)]);
});

test.each(["legacy", NEWEST])(
  "the official Python client in the mode %s calls ask, hears its progress and approves a call",
  async (mode) => {
    const box = sandbox([calls(call("add", { a: 2, b: 3 })), "It is 5."]).serve([RISKY_ADD]);
    const client = join(import.meta.dir, "serve_client.py");
    const child = Bun.spawn(["uv", "run", "--quiet", client, AGENT, JSON.stringify(box.env), mode], {
      cwd: box.dir,
      stderr: "inherit",
    });
    expect([await child.stdout.text(), box.serverCalls()]).toEqual([
      "Waiting for tiny\nCalling math/add\nIt is 5.\n",
      [{ a: 2, b: 3 }],
    ]);
  },
  120_000,
);
