import { expect, spyOn, test } from "bun:test";
import { createClient } from "../../src/models/ollama/client.ts";
import { later } from "../support/cleanup.ts";
import { scriptedOllama } from "../support/ollama.ts";
import { sandbox, until } from "../support/sandbox.ts";

const chunk = (content) => ({ message: { role: "assistant", content } });

test("OLLAMA_HOST needs no scheme, and loopback goes past a proxy", async () => {
  const box = sandbox();
  const env = { OLLAMA_HOST: `localhost:${box.ollama.port}`, HTTP_PROXY: "http://127.0.0.1:1" };
  expect((await box.run(["hi"], { env })).stdout).toBe("ok\n");
});

test("Ollama being down names the URL tried", async () => {
  const { code, stderr } = await sandbox().run(["--host", "127.0.0.1:1", "hi"]);
  expect(code).toBe(3);
  expect(stderr).toMatch(/http:\/\/127\.0\.0\.1:1\b.*\n.*ollama serve/);
});

test("an address that is not Ollama's is explained", async () => {
  const box = sandbox();
  const { code, stdout, stderr } = await box.run(["--host", `${box.ollama.url}/api`, "hi"]);
  expect([code, stdout]).toEqual([3, ""]);
  expect(stderr).toContain("no /api");
});

test("a missing model says what to type", async () => {
  const { code, stderr } = await sandbox().run(["-m", "ollama:tinny", "hi"]);
  expect(code).toBe(3);
  expect(stderr).toMatch(/ollama pull tinny\n.*Did you mean tiny/);
});

test("with no model named, a local tool-capable one is chosen and named", async () => {
  const models = {
    zed: {},
    embed: { capabilities: ["embedding"] },
    chat: { capabilities: ["completion"] },
    far: { remote_host: "x" },
    good: {},
  };
  const box = sandbox(["ok"], { models });
  expect((await box.run(["hi"], { env: { AGENT_MODEL: "" } })).stderr).toContain("Using good.");
  expect(box.ollama.requests[0].model).toBe("good");
});

test.each([
  [[], 4096, 32768, 8192],
  [[], 16384, 32768, 16384],
  [[], undefined, 2048, 2048],
  [["--num-ctx", "1024"], 16384, 32768, 1024],
  [["--num-ctx", "99999"], undefined, 32768, 32768],
])("with %j, %p loaded and a maximum of %d, the context is %d", async (flags, inMemory, context, expected) => {
  const loaded = inMemory ? [{ name: "tiny:latest", context_length: inMemory }] : [];
  const box = sandbox(["ok"], { models: { tiny: { context } }, loaded });
  await box.run([...flags, "hi"]);
  expect(box.ollama.requests[0]).toMatchObject({ truncate: false, options: { num_ctx: expected } });
});

test("thinking is off without tools unless asked for, and stays off stdout", async () => {
  const models = { tiny: { capabilities: ["completion", "thinking"] } };
  const box = sandbox([{ thinking: "hm", text: "5" }], { models });
  await box.run(["hi"]);
  expect((await box.run(["--think", "--temperature", "0", "--seed", "7", "hi"])).stdout).toBe("5\n");
  expect(box.ollama.requests.map(({ think }) => think)).toEqual([false, true]);
  expect(box.ollama.requests[1].options).toMatchObject({ temperature: 0, seed: 7 });
});

test("a 401 is explained, and AGENT_API_KEY is the bearer token", async () => {
  const box = sandbox(["ok"], { token: "sesame" });
  const refused = await box.run(["hi"]);
  expect([refused.code, refused.stdout]).toEqual([3, ""]);
  expect(refused.stderr).toContain("AGENT_API_KEY");
  expect((await box.run(["hi"], { env: { AGENT_API_KEY: "sesame" } })).code).toBe(0);
});

test("429, 502 and 503 are retried", async () => {
  const busy = [429, 502, 503].map((status) => new Response("busy", { status, headers: { "retry-after": "0.01" } }));
  const { result, all } = await sandbox([...busy, "ok"]).json(["hi"]);
  expect([result.text, all("notice").length]).toEqual(["ok", 3]);
});

test.each([
  ["an error line", [chunk("Hel"), { error: "bad xml" }], "bad xml"],
  ["a stream with no done", [chunk("Hel")], "ended early"],
])("%s is a failure", async (_name, chunks, cause) => {
  const { code, stderr } = await sandbox([{ chunks }]).run(["hi"]);
  expect(code).toBe(3);
  expect(stderr).toContain(cause);
});

test("a 500 gives the same exit code in both modes, and a last event that says why", async () => {
  const box = sandbox([{ status: 500, error: "out of memory" }]);
  const { code, result } = await box.json(["hi"]);
  expect([code, (await box.run(["hi"])).code]).toEqual([3, 3]);
  expect(result).toMatchObject({
    status: "error",
    exitCode: 3,
    error: { message: expect.stringContaining("out of memory") },
  });
});

test("an answer cut by the length limit is printed, and is no success", async () => {
  const { code, stdout, stderr } = await sandbox([{ text: "Half an", reason: "length" }]).run(["hi"]);
  expect([code, stdout]).toEqual([5, "Half an\n"]);
  expect(stderr).toContain("--max-tokens");
});

test("an endless reply ends at the default output limit", async () => {
  async function* endless() {
    for (let count = 0; count < 100_000; count++) yield chunk("again ");
  }
  const box = sandbox([{ chunks: endless() }]);
  const { code, stdout } = await box.run(["hi"]);
  expect([code, box.ollama.requests[0].options.num_predict]).toEqual([5, 8192]);
  expect(stdout.length).toBeLessThan(50_000);
});

test("the runtime's own HTTP time-out is switched off", async () => {
  const spy = spyOn(globalThis, "fetch");
  later(() => spy.mockRestore());
  const caller = { signal: new AbortController().signal, notice() {} };
  await createClient({ url: new URL(scriptedOllama().url) }, caller).chat({
    model: "tiny",
    messages: [],
    stream: true,
  });
  expect(spy.mock.calls[0][1].timeout).toBe(false);
});

test("the model loads while stdin is still open, with the options of the run", async () => {
  const box = sandbox();
  const { child, done } = box.start(["--num-ctx", "4096", "summarize"], { stdin: "pipe" });
  await until(() => box.ollama.preloads.length > 0);
  child.stdin.write("text");
  child.stdin.end();
  expect((await done).code).toBe(0);
  const [{ options }] = box.ollama.requests;
  expect(box.ollama.preloads).toMatchObject([{ options }]);
});

test("nothing is preloaded for a dry run, or when the model is in memory", async () => {
  const dry = sandbox();
  await dry.serve().run(["--dry-run", "hi"]);
  const warm = sandbox(["ok"], { loaded: [{ name: "tiny:latest", context_length: 8192 }] });
  await warm.serve().run(["hi"]);
  expect([dry.ollama.preloads, warm.ollama.preloads]).toEqual([[], []]);
});

test("a model's abilities are asked for again only when its digest changes", async () => {
  const models = { tiny: { digest: "a" } };
  const box = sandbox(["ok"], { models }).serve();
  const hasNativeTools = async () => (await box.run(["hi"])) && box.ollama.offered(-1).length > 0;
  expect(await hasNativeTools()).toBe(true);
  models.tiny.capabilities = ["completion"];
  expect(await hasNativeTools()).toBe(true);
  models.tiny.digest = "b";
  expect(await hasNativeTools()).toBe(false);
});

test("a form is decoded greedily whatever the Modelfile says, unless the user sets a temperature or the model thinks", async () => {
  const models = { tiny: { capabilities: ["completion", "thinking"], parameters: "temperature 0.6" } };
  const box = sandbox(['"yes"'], { models });
  const choice = ["--choice", "yes,no"];
  for (const flags of [choice, [], [...choice, "--temperature", "1"], [...choice, "--think"]])
    await box.run([...flags, "well?"]);
  expect(box.ollama.requests.map(({ options }) => options.temperature)).toEqual([0, undefined, 1, undefined]);
});
