import { describe, expect, test } from "bun:test";
import { contract } from "../support/contract.ts";
import { PNG } from "../support/documents.ts";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox } from "../support/sandbox.ts";

const SEEING = { models: { tiny: { capabilities: ["completion", "tools", "vision"] } } };

describe.each([
  ["Ollama", SEEING],
  ["llama-server", { kind: "llama-server" }],
  ["vLLM", { kind: "vLLM" }],
  ["LM Studio", { kind: "LM Studio" }],
])("%s", (_name, options) => {
  const open = (replies, more) => sandbox(replies, { ...options, ...more });
  contract(open);

  test("calls run, and their results go back in order; thinking stays off stdout", async () => {
    const box = open([
      { thinking: "hm", ...calls(call("add", { a: 1, b: 2 }), call("add", { a: 3, b: 4 })) },
      "3 and 7",
    ]).serve();
    expect((await box.run(["add"])).stdout).toBe("3 and 7\n");
    const [, asked, ...results] = box.ollama.requests[1].messages;
    expect(results).toMatchObject(
      asked.tool_calls.map(({ id }, index) => ({ role: "tool", tool_call_id: id, content: ["3", "7"][index] })),
    );
  });

  test("an image reaches the model, from a file and from a result", async () => {
    const image = { type: "image", data: "c2Vlbg==", mimeType: "image/png" };
    const box = open([calls(call("look")), "ok"]).serve([readOnly("look", { result: { content: [image] } })]);
    box.write("a.png", PNG);
    await box.run(["-f", "a.png", "look"]);
    expect(box.ollama.texts[1]).toMatch(/iVBORw0K.*c2Vlbg==/);
  });

  test("input that the server refuses is read in smaller parts", async () => {
    const refusal = { status: 400, error: "request (9000 tokens) exceeds the available context size (8192 tokens)" };
    const box = open([({ messages }) => (messages.at(-1).content.length > 20_000 ? refusal : "noted")]);
    const { result } = await box.json(["what is this about?"], { input: "Nothing happened whatsoever.\n".repeat(900) });
    expect(result).toMatchObject({ exitCode: 0, notices: expect.arrayContaining(["input_split"]) });
  });

  test("the key is sent, a 401 is explained, and a busy server is asked again", async () => {
    const box = open([new Response("busy", { status: 503, headers: { "retry-after": "0.01" } }), "ok"], {
      token: "sesame",
    });
    expect((await box.json(["hi"])).result.error.code).toBe("ollama_unauthorized");
    expect((await box.json(["hi"], { env: { AGENT_API_KEY: "sesame" } })).result).toMatchObject({
      text: "ok",
      notices: ["ollama_retry"],
    });
  });

  test("doctor passes, and a recorded run replays", async () => {
    const box = open([
      calls(call("get_weather", { city: "Paris" })),
      calls(call("calculate", { expression: "1234*5678" })),
      "7006652",
    ]);
    expect((await box.run(["doctor"])).code).toBe(0);
    await box.run(["--record", "run.jsonl", "hi"]);
    expect(await box.run(["replay", "run.jsonl", "--check"])).toMatchObject({ code: 0, stdout: "7006652\n" });
  });
});
