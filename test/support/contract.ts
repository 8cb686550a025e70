import { expect, test } from "bun:test";
import { parseLines } from "./sandbox.ts";

/**
 * What must hold on every model server, with any model. `open(replies)` gives a sandbox on that server: a scripted one
 * says the replies, and a real one says what it likes.
 */
export function contract(open) {
  const short = ["--max-tokens", "60"];

  test("an answer streams, and its tokens are counted", async () => {
    const { result, all } = await open([{ text: ["Par", "is."], promptTokens: 9 }]).json([
      ...short,
      "What is the capital of France? Answer in one sentence.",
    ]);
    expect(result).toMatchObject({ exitCode: 0, text: expect.stringContaining("Paris") });
    expect(all("text").length).toBeGreaterThan(1);
    expect(
      all("text")
        .map(({ delta }) => delta)
        .join("")
        .trim(),
    ).toBe(result.text);
    expect(Math.min(result.usage.input, result.usage.output)).toBeGreaterThan(0);
  });

  test("an answer that meets the limit is printed, and is exit 5", async () => {
    const { result } = await open([{ text: "Once upon", reason: "length" }]).json([
      "--max-tokens",
      "3",
      "Tell a long story",
    ]);
    expect([result.error.code, result.text.length > 0]).toEqual(["answer_cut", true]);
  });

  test("an answer is held to a schema, and each of a batch to its choices", async () => {
    const schema = { type: "object", properties: { sunny: { type: "boolean" } }, required: ["sunny"] };
    const box = open(['{"sunny":true}', '"zebra"']);
    expect((await box.json([...short, "--schema", JSON.stringify(schema), "Is it sunny?"])).result.data).toEqual({
      sunny: expect.any(Boolean),
    });
    const { stdout } = await box.run([...short, "--each", "--choice", "zebra,quartz", "Label it"], { input: "a\nb\n" });
    expect(stdout).toMatch(/^((zebra|quartz)\n){2}$/);
  });

  test("a call is made under the grammar, and its result goes back", async () => {
    const tools = [
      {
        name: "ping",
        description: "Ping the host",
        inputSchema: { type: "object", properties: {} },
        annotations: { readOnlyHint: true },
        text: "pong",
      },
    ];
    const box = open(["No.", '[{"name":"ping","arguments":{}}]', "It said pong."]).serve(tools);
    const { result } = await box.json([
      "--max-tokens",
      "300",
      "--max-steps",
      "4",
      "--require-tool",
      "ping",
      "Ping the host. Be brief.",
    ]);
    expect(result.calls.ok).toBeGreaterThan(0);
    expect([0, 5]).toContain(result.exitCode);
  });

  test("a prompt that does not fit is refused, and not cut", async () => {
    const refusal = { status: 400, error: "request (9000 tokens) exceeds the available context size (8192 tokens)" };
    const box = open([refusal]);
    // Under the size at which agent would not even send it.
    const { result } = await box.json(["--max-tokens", "3", "7 ".repeat(4500)]);
    expect([result.error.code, result.text]).toEqual(["context_full", ""]);
  });

  test("a model that is not there is exit 3, and those that are there are listed", async () => {
    const box = open(["ok"]);
    expect((await box.json(["-m", "absent", "hi"])).result.error.code).toBe("model_missing");
    const listed = parseLines((await box.run(["models", "--json"])).stdout);
    expect(listed.filter(({ isChosen }) => isChosen)).toMatchObject([
      { name: expect.stringContaining("tiny"), context: expect.any(Number) },
    ]);
  });
}
