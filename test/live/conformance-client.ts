// What the conformance suite runs: the product's own connection code, with a stand-in for the person.
import { Login } from "../../src/mcp/oauth/redirect.ts";
import { McpServer } from "../../src/mcp/server.ts";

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

const signal = AbortSignal.timeout(25_000);
const browse = async (page) => void (await fetch(page));
using login = new Login(browse, signal);
const server = new McpServer("suite", { url: process.argv.at(-1), oauth }, { lifetime: signal, login, notice() {} });
await server.start();
for (const { name } of server.tools) {
  const ask = async ({ choices }) => (choices ? "yes" : "");
  await server.call(name, name === "add_numbers" ? { a: 2, b: 3 } : {}, { signal, ask, onSend() {}, progress() {} });
}
await server.close();
