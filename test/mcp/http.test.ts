import { expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { everythingOverHttp } from "../support/everything.ts";
import { httpServer, listen } from "../support/http-server.ts";
import { call, calls } from "../support/ollama.ts";
import { sandbox, until } from "../support/sandbox.ts";

const add = (a) => calls(call("add", { a, b: 1 }));
const adder = ({ messages }) => (messages.at(-1).role === "tool" ? messages.at(-1).content : add(1));

test("the legacy SSE transport is the fallback", async () => {
  const box = sandbox([calls(call("echo", { message: "hello" })), "done"]);
  await box.run(["--mcp", `${await everythingOverHttp("sse")}/sse`, "echo"]);
  expect(box.ollama.results()).toEqual(["Echo: hello"]);
}, 30_000);

test.each(["746cce9e5814", "12345678901234567890123"])(
  "an SSE session id like %s is not taken for a number",
  async (id) => {
    const posted = [];
    const url = listen((request) => {
      const { pathname, search } = new URL(request.url);
      if (request.method === "POST" && pathname === "/message") posted.push(search);
      if (request.method === "POST") return new Response(null, { status: 405 });
      const body = new ReadableStream({
        start: (stream) => stream.enqueue(`event: endpoint\ndata: /message?id=${id}\n\n`),
      });
      return new Response(body, { headers: { "content-type": "text/event-stream" } });
    });
    await sandbox().run(["tools", "--mcp", `${url}/sse`]);
    expect(posted).toEqual([`?id=${id}`]);
  },
);

test("after a 404 the call is sent once more on a new session, past any proxy", async () => {
  const server = httpServer((request) =>
    server.calls.length > 0 && request.headers.get("mcp-session-id") === "1"
      ? new Response(null, { status: 404 })
      : undefined,
  );
  const box = sandbox([add(1), add(2), "done"]);
  await box.run(["--mcp", server.url, "add"], { env: { HTTP_PROXY: "http://127.0.0.1:1" } });
  expect([box.ollama.results(), server.sessions, server.calls.length]).toEqual([["2", "3"], 2, 2]);
});

test("a call that fails in another way is not sent again", async () => {
  let received = 0;
  const server = httpServer(
    (_request, { method }) => method === "tools/call" && ++received && new Response("boom", { status: 500 }),
  );
  const box = sandbox([adder]);
  expect((await box.run(["--mcp", server.url, "add"])).stderr).toContain("answered 500");
  expect(received).toBe(1);
});

test("a reply over 64 MiB is a clear error, and the server goes on", async () => {
  const huge = () =>
    new Response(`data: ${"x".repeat(65 * 2 ** 20)}\n\n`, { headers: { "content-type": "text/event-stream" } });
  const server = httpServer((_request, { params }) => params?.arguments?.a === 1 && huge());
  const box = sandbox([add(1), add(2), "done"]);
  await box.run(["--mcp", server.url, "add"]);
  expect(box.ollama.results()).toEqual([expect.stringContaining("over 64 MiB"), "3"]);
});

test("secret headers do not follow a redirect to another origin", async () => {
  const seen = [];
  const elsewhere = httpServer((request) => void seen.push(request.headers.get("x-key")));
  const url = listen(() => Response.redirect(elsewhere.url, 307));
  const { code } = await sandbox()
    .configure({ mcpServers: { web: { url, headers: { "X-Key": "sesame" } } } })
    .run(["hi"]);
  expect([code, seen]).toEqual([4, []]);
});

/** A server behind an OAuth provider on another origin. Only the newest token is good. */
function protectedServer(metadata = {}) {
  const provider = { issued: 0, valid: "", grants: [], keys: [] };
  const issuer = listen(async (request) => {
    const { pathname } = new URL(request.url);
    provider.keys.push(request.headers.get("x-key"));
    if (pathname === "/register") {
      provider.client = await request.json();
      return Response.json({ ...provider.client, client_id: "client" });
    }
    if (pathname === "/token") {
      provider.grants.push((await request.formData()).get("grant_type"));
      provider.valid = `token-${++provider.issued}`;
      return Response.json({ access_token: provider.valid, refresh_token: "refresh", token_type: "Bearer" });
    }
    const endpoints = {
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
    };
    return Response.json({
      issuer,
      ...endpoints,
      ...metadata,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    });
  });
  const server = httpServer((request) => {
    if (request.url.includes("oauth-protected-resource"))
      return Response.json({ resource: server.url, authorization_servers: [issuer] });
    if (request.headers.get("authorization") !== `Bearer ${provider.valid}`) return new Response(null, { status: 401 });
  });
  return { provider, issuer, url: server.url };
}

test("a run says that it needs a login; agent login checks state and stores tokens privately; they are refreshed", async () => {
  const { provider, url } = protectedServer();
  const box = sandbox([adder]).configure({ mcpServers: { web: { url, headers: { "X-Key": "sesame" } } } });
  expect(await box.run(["add"])).toMatchObject({ code: 4, stderr: expect.stringContaining("agent login web") });

  const login = box.start(["login", "web"]);
  await until(() => /authorize\S+\n/.test(login.stderr));
  const asked = new URL(/http\S+/.exec(login.stderr)[0]).searchParams;
  const redirect = (state) => fetch(`${asked.get("redirect_uri")}?code=granted&state=${state}`);
  expect((await redirect("forged")).status).toBe(400);
  await redirect(asked.get("state"));
  expect(await login.done).toMatchObject({ code: 0, stdout: "Logged in to web.\n" });

  const folder = join(box.home, ".local/state/agent/tokens");
  const file = join(folder, readdirSync(folder)[0]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  provider.valid = "expired";
  expect((await box.run(["add"])).stdout).toBe("2\n");
  expect(provider.grants).toEqual(["authorization_code", "refresh_token"]);
  expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({ v: 1, tokens: { access_token: "token-2" } });
  expect(provider.keys).not.toContain("sesame");

  await box.run(["logout", "web"]);
  expect((await box.run(["add"])).code).toBe(4);
});

test("client credentials need no person", async () => {
  const oauth = { grant: "client_credentials", clientId: "cron", clientSecret: "hush" };
  const box = sandbox([adder]).configure({ mcpServers: { web: { url: protectedServer().url, oauth } } });
  expect((await box.run(["add"])).stdout).toBe("2\n");
});

test.each([
  ["its own", 0, "Logged in"],
  ["https://other.example", 4, "came from https://other.example"],
  ["", 4, "does not name its issuer"],
])("a login registers a native client, and checks the issuer: %j", async (named, code, message) => {
  const { provider, issuer, url } = protectedServer({ authorization_response_iss_parameter_supported: true });
  const login = sandbox()
    .configure({ mcpServers: { web: { url } } })
    .start(["login", "web"]);
  await until(() => /authorize\S+\n/.test(login.stderr));
  const asked = new URL(/http\S+/.exec(login.stderr)[0]).searchParams;
  await fetch(
    `${asked.get("redirect_uri")}?code=granted&state=${asked.get("state")}${named && `&iss=${named.replace("its own", issuer)}`}`,
  );
  const { stdout, stderr, code: exit } = await login.done;
  expect([exit, stdout + stderr, provider.issued]).toEqual([code, expect.stringContaining(message), code ? 0 : 1]);
  expect(provider.client.application_type).toBe("native");
});
