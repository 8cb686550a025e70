import { expect, test } from "bun:test";
import { dirname, join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import schema from "../../schemas/serve.json";
import { later } from "../support/cleanup.ts";
import { call, calls, never } from "../support/ollama.ts";
import { AGENT, isAlive, parseLines, RISKY_ADD, ROOT, sandbox, tool, until } from "../support/sandbox.ts";

const adder = ({ messages }) =>
  messages.at(-1).role === "tool" ? messages.at(-1).content : calls(call("add", { a: 2, b: 3 }));
const echo = ({ messages }) =>
  messages
    .filter(({ role }) => role === "user")
    .map(({ content }) => content)
    .join("|");
const GREET =
  "---\ndescription: Greet\nparameters: { times: { type: integer, default: 1 }, who: {} }\nchoice: [hi, bye]\n---\nGreet {{who}} {{times}}";
const USERS = "../home/.config/agent/scripts";

function serveJson(box, ...args) {
  const running = box.start(["serve", "--json", ...args], { stdin: "pipe" });
  const events = () => parseLines(running.stdout.slice(0, running.stdout.lastIndexOf("\n") + 1));
  return {
    running,
    events,
    send(...lines) {
      for (const line of lines)
        running.child.stdin.write(`${typeof line === "string" ? line : JSON.stringify(line)}\n`);
      running.child.stdin.flush();
    },
    async next(type, request) {
      const find = () => events().find((event) => event.type === type && event.request === request);
      await until(find, () => `${type} of ${request} in ${running.stdout}${running.stderr}`);
      return find();
    },
    end() {
      running.child.stdin.end();
      return running.done;
    },
  };
}

test("questions go out and answers come in, and an unanswered one holds up nobody else", async () => {
  const box = sandbox([adder]).serve([RISKY_ADD]);
  const server = serveJson(box);
  server.send({ id: "a", prompt: "add" }, { id: 2, prompt: "add" }, { id: 3, prompt: "add" });
  const [asked] = await Promise.all(["a", 2, 3].map((id) => server.next("question", id)));
  expect(asked).toMatchObject({
    choices: ["yes", "no"],
    call: { server: "math", tool: "add", arguments: { a: 2, b: 3 } },
  });
  server.send({ type: "answer", id: "a", answer: "always" }, { type: "answer", id: 2, answer: "no too much" });
  expect((await server.next("error", "a")).message).toContain("still waiting");
  expect((await server.next("result", 2)).text).toContain("too much");
  server.send({ type: "answer", id: "a", answer: "yes", question: asked.question });
  expect((await server.next("result", "a")).text).toBe("5");
  expect((await server.end()).code).toBe(0);
  expect((await server.next("result", 3)).error).toMatchObject({
    code: "needs_approval",
    message: expect.stringContaining("stdin has ended"),
  });
  expect([box.serverCalls().length, box.serverPids().map(isAlive)]).toEqual([1, [false]]);
  const validator = new Validator(schema, "2020-12");
  expect(server.events().filter((event) => !validator.validate(event).valid)).toEqual([]);
  expect(
    [
      { id: 1, prompt: "hi" },
      { id: 1, yes: true },
    ].map((line) => validator.validate(line).valid),
  ).toEqual([true, false]);
});

test("a bad line fails alone, and a caller can widen nothing", async () => {
  const box = sandbox([echo]);
  box.write("s.json", "{}");
  const server = serveJson(box, "--max-input", "1KiB");
  const widening = [{ yes: true }, { dir: ["/"] }, { schema: "s.json" }, { session: "../x" }, { script: "./s.json" }];
  server.send(
    "{",
    "[]",
    "x".repeat(3000),
    { type: "cancel", id: 9 },
    ...widening.map((more, id) => ({ id, prompt: "hi", ...more })),
  );
  server.send('\ufeff{"id":"good","prompt":"hi","systemPrompt":"./s.json"}\r');
  await server.end();
  const all = (type) => server.events().filter((event) => event.type === type);
  expect(all("error").map(({ line }) => line)).toEqual([1, 2, 3, 4]);
  expect(
    all("result")
      .map(({ exitCode }) => exitCode)
      .sort(),
  ).toEqual([0, 2, 2, 2, 2, 2]);
  expect(box.ollama.requests.map(({ messages }) => messages[0].content)).toEqual(["./s.json"]);
});

test("a session takes its turns in order, also those of another process", async () => {
  const box = sandbox([echo]);
  const server = serveJson(box);
  server.send(...["a", "b"].map((id) => ({ id, prompt: id, session: "s" })), { id: "c", prompt: "c" });
  expect([(await server.next("result", "b")).text, (await server.next("result", "c")).text]).toEqual(["a|b", "c"]);
  await box.run(["--session", "s", "x"]);
  server.send({ id: "d", prompt: "d", session: "s" });
  expect((await server.next("result", "d")).text).toBe("a|b|x|d");
});

test("cancel ends a running or a waiting prompt, and a signal ends them all", async () => {
  const server = serveJson(sandbox([never]), "--jobs", "1");
  server.send(...[1, 2, 3, 1].map((id) => ({ id, prompt: "hi" })));
  await server.next("start", 1);
  expect((await server.next("error", 1)).message).toContain("still under way");
  for (const id of [2, 1]) {
    server.send({ type: "cancel", id });
    expect((await server.next("result", id)).error.code).toBe("interrupted");
  }
  await server.next("start", 3);
  server.running.child.kill("SIGTERM");
  expect([(await server.running.done).code, (await server.next("result", 3)).error.code]).toEqual([143, "terminated"]);
});

test("a script shares the running servers and plugins", async () => {
  const box = sandbox([adder]).serve(undefined, '{ name: "p", setup: () => console.log("set up") }');
  box.write(`${USERS}/sum.md`, "# Task\nadd");
  const server = serveJson(box);
  server.send({ id: 1, script: "sum" });
  expect((await server.next("result", 1)).text).toBe("5");
  expect([(await server.end()).stderr, box.serverPids().length]).toEqual(["set up\n", 1]);
});

test("the Python example approves a call inside its folder, and no other", async () => {
  const box = sandbox([
    calls(call("save", { path: "notes/todo.txt" }), call("save", { path: "notes/../x" })),
    "Done",
  ]).serve([tool("save")]);
  const { stdout } = await box.shell(join(ROOT, "examples/serve-client.py"), {
    env: { PATH: `${dirname(AGENT)}:${process.env.PATH}` },
  });
  expect([stdout, box.serverCalls()]).toEqual(["Done\n", [{ path: "notes/todo.txt" }]]);
});

async function connect(box, elicit) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: elicit ? { elicitation: {} } : {} });
  if (elicit) client.setRequestHandler(ElicitRequestSchema, ({ params }) => elicit(params));
  await client.connect(
    new StdioClientTransport({ command: AGENT, args: ["serve"], env: box.env, cwd: box.dir, stderr: "ignore" }),
  );
  later(() => client.close());
  return client;
}

test("over MCP a script is a typed tool, with progress", async () => {
  const box = sandbox(['"hi"']);
  box.write(`${USERS}/greet.md`, GREET);
  box.write(`${USERS}/broken.md`, "---\nmodle: x\n---\nhi");
  const client = await connect(box);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["ask", "greet", "commit-message", "extract", "label", "triage"]);
  expect(tools[1].inputSchema).toMatchObject({
    properties: { times: { type: "integer", default: 1 } },
    required: ["who"],
  });
  const progress = [];
  const result = await client.callTool({ name: "greet", arguments: { who: "Ann", times: 2 } }, undefined, {
    onprogress: ({ message }) => progress.push(message),
  });
  expect([result.structuredContent, progress]).toEqual([{ answer: "hi" }, ["Waiting for tiny"]]);
  expect(box.ollama.requests[0].messages[0].content).toStartWith("Greet Ann 2");
  for (const [name, args] of [
    ["greet", {}],
    ["greet", { who: "x", times: "many" }],
    ["ask", { prompt: "hi", session: "mine" }],
  ])
    expect((await client.callTool({ name, arguments: args })).isError).toBe(true);
});

test.each([
  [{ action: "accept", content: { answer: "yes" } }, "5", 1],
  [{ action: "accept", content: { answer: "no", reason: "later" } }, "refused it: later", 0],
  [{ action: "accept" }, "needs_approval", 0],
  [{ action: "decline" }, "refused", 0],
  [undefined, "the client cannot ask", 0],
])("an approval by elicitation: %j", async (reply, text, made) => {
  const box = sandbox([adder]).serve([RISKY_ADD]);
  const client = await connect(box, reply && (() => reply));
  const { content } = await client.callTool({ name: "ask", arguments: { prompt: "add" } });
  expect([JSON.stringify(content), box.serverCalls().length]).toEqual([expect.stringContaining(text), made]);
});

test("a cancelled call closes the model's request, and the server goes on", async () => {
  let signal;
  const hangs = (_body, request) => {
    signal = request.signal;
    return never();
  };
  const client = await connect(sandbox([hangs, "ok"]));
  const stop = new AbortController();
  const ask = (options) => client.callTool({ name: "ask", arguments: { prompt: "hi" } }, undefined, options);
  const first = ask({ signal: stop.signal }).catch(() => {});
  await until(() => signal);
  stop.abort();
  await Promise.all([first, until(() => signal.aborted)]);
  expect((await ask()).content).toEqual([{ type: "text", text: "ok" }]);
});

async function connectPinned(box, elicit) {
  const client = new ModernClient(
    { name: "test", version: "1" },
    { capabilities: elicit ? { elicitation: { form: {} } } : {}, versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  if (elicit) client.setRequestHandler("elicitation/create", elicit);
  await client.connect(
    new StdioClientTransport({ command: AGENT, args: ["serve"], env: box.env, cwd: box.dir, stderr: "ignore" }),
  );
  later(() => client.close());
  return client;
}

test.each([
  [{ action: "accept", content: { answer: "yes" } }, "5", 1],
  [{ action: "decline" }, "refused", 0],
  [undefined, "the client cannot ask", 0],
])("a client of 2026-07-28 is asked, and the run goes on from there: %j", async (reply, text, made) => {
  const box = sandbox([adder]).serve([RISKY_ADD]);
  const client = await connectPinned(box, reply && (() => reply));
  expect((await client.listTools()).tools[0].name).toBe("ask");
  const { content } = await client.callTool({ name: "ask", arguments: { prompt: "add" } });
  expect([JSON.stringify(content), box.serverCalls().length]).toEqual([expect.stringContaining(text), made]);
  expect(box.ollama.requests.filter(({ messages }) => messages.at(-1).role === "user")).toHaveLength(1);
});

function rawClient(box) {
  const running = box.start(["serve"], { stdin: "pipe" });
  const replies = () => parseLines(running.stdout.slice(0, running.stdout.lastIndexOf("\n") + 1));
  async function send(id, message) {
    const line = typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", id, ...message });
    running.child.stdin.write(`${line}\n`);
    running.child.stdin.flush();
    await until(() => replies().some((reply) => reply.id === id));
    return replies().find((reply) => reply.id === id);
  }
  return { running, send };
}

test("an approval of 2026-07-28 cannot be forged or used twice, and an open one does not outlive the client", async () => {
  const box = sandbox([adder]).serve([RISKY_ADD]);
  const { running, send } = rawClient(box);
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  };
  const ask = (id, more) =>
    send(id, { method: "tools/call", params: { name: "ask", arguments: { prompt: "add" }, _meta, ...more } });
  const inputResponses = { question: { action: "accept", content: { answer: "yes" } } };
  const { requestState } = (await ask(1, { inputResponses })).result;
  expect([(await ask(2, { requestState: "mine", inputResponses })).error.code, box.serverCalls()]).toEqual([
    -32602,
    [],
  ]);
  expect((await ask(3, { requestState, inputResponses })).result.content[0].text).toBe("5");
  expect((await ask(4, { requestState, inputResponses })).error.code).toBe(-32602);
  expect((await ask(5)).result.resultType).toBe("input_required");
  running.child.stdin.end();
  expect([(await running.done).code, box.serverCalls().length]).toEqual([0, 1]);
});

test("every request gets a reply with its id", async () => {
  const { send } = rawClient(sandbox());
  expect((await send(1, { method: "tools/list", params: null })).result.tools[0].name).toBe("ask");
  expect((await send(2, { method: "tools/list", params: 7 })).error.code).toBe(-32600);
  expect((await send(null, "{oops")).error.code).toBe(-32700);
  expect((await send(3, { method: "tools/call", params: { name: "aks" } })).error).toMatchObject({ code: -32602 });
});

test("a request brings its model, a system prompt that is never a file, and attachments", async () => {
  const box = sandbox(["ok"]);
  box.write("secret.txt", "hidden");
  const server = serveJson(box);
  const attachments = [{ name: "a.txt", text: "milk" }];
  server.send(
    { id: 1, prompt: "What?", model: "tiny", systemPrompt: "secret.txt", attachments },
    { id: 2, prompt: "x", model: "other" },
  );
  expect((await server.next("result", 1)).exitCode).toBe(0);
  expect((await server.next("result", 2)).error.code).toBe("model_missing");
  expect(box.ollama.requests[0].messages.map(({ content }) => content)).toEqual([
    expect.stringContaining("secret.txt"),
    expect.stringContaining("milk"),
  ]);
});

test("a question has its diff as data", async () => {
  const box = sandbox([calls(call("edit_file", { path: "a.txt", old_text: "milk", new_text: "tea" }))]);
  box.write("a.txt", "milk\n");
  const server = serveJson(box, "--dir", ".", "--write");
  server.send({ id: 1, prompt: "Put tea for milk in a.txt" });
  expect((await server.next("question", 1)).call).toMatchObject({
    preview: expect.stringContaining("1 -milk\n1 +tea"),
    lines: { added: 1, removed: 1 },
  });
});
