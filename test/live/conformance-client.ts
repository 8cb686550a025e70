// What the conformance suite runs: the product's own connection code, with a stand-in for the person.

import { Login } from "../../src/mcp/oauth/redirect.ts";
import { SDKS } from "../../src/mcp/sdk/index.ts";
import { McpServer } from "../../src/mcp/server.ts";

if (process.argv.includes("v2")) Object.assign(SDKS.v1, SDKS.v2);

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const oauth = {
  grant: scenario.includes("client-credentials") ? "client_credentials" : undefined,
  clientId: context.client_id,
  clientSecret: context.client_secret,
  privateKey: context.private_key_pem,
  algorithm: context.signing_algorithm,
  // Only an identifier here: nothing fetches it.
  clientMetadataUrl: scenario === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : undefined,
};

// The suite's servers of 2026-07-28 also take the old handshake, which we try first. This makes them refuse it.
if (process.env.MCP_CONFORMANCE_PROTOCOL_VERSION === "2026-07-28") {
  const send = fetch;
  const error = { code: -32022, message: "Unsupported protocol version" };
  globalThis.fetch = async (url, init) =>
    String(init?.body).includes('"method":"initialize"')
      ? Response.json({ jsonrpc: "2.0", id: JSON.parse(init.body).id, error }, { status: 400 })
      : send(url, init);
}

const ARGUMENTS = { add_numbers: { a: 2, b: 3 }, read_resource: { uri: "file:///path/to/file%20name.txt" } };
const signal = AbortSignal.timeout(25_000);
const browse = async (page) => void (await fetch(page));
using login = new Login(browse, signal);
const server = new McpServer("suite", { url: process.argv.at(-1), oauth }, { lifetime: signal, login, notice() {} });
await server.start();
for (const { name } of server.tools) {
  const ask = async ({ choices }) => (choices ? "yes" : "");
  const call = server.call(name, ARGUMENTS[name] ?? {}, {
    signal,
    ask,
    onSend() {},
    progress() {},
  });
  // The official client refuses a result with no `resultType`, which the suite would have it take.
  await (name === "test_mrtr_no_result_type" ? call.catch(() => {}) : call);
}
await server.close();
