import { expect, test } from "bun:test";
import { call, calls, found, NOT_FOUND } from "../support/ollama.ts";
import { readOnly, sandbox, USER_CONFIG } from "../support/sandbox.ts";

const SMALL = ["--num-ctx", "2048"];
const TOPICS = ["river", "market", "school", "bridge", "forest", "harbour", "castle"];
const paragraph = (at) =>
  `People often spoke of the ${TOPICS[at % 7]} and of the ${TOPICS[(at * 3 + 1) % 7]}, ${"and the talk went on for a long while, ".repeat(4)}until night fell.`;
const book = (facts, count = 150) => Array.from({ length: count }, (_, at) => facts[at] ?? paragraph(at)).join("\n\n");
const sent = ({ messages }) => messages.map(({ content }) => content).join("\n");
const knowing =
  (fact, words = "") =>
  (request) =>
    request.format?.properties.words
      ? JSON.stringify({ words })
      : sent(request).includes(fact)
        ? request.format
          ? found(fact)
          : fact
        : NOT_FOUND;
const FACT = { task: "fact" };

test("a question gets the best passages with their lines, in one request, and the run says how much was read", async () => {
  const box = sandbox([knowing("5120")], FACT);
  const input = book({ 70: "The gardener changed the gate's code to 5120." });
  const { result, stderr } = await box.json([...SMALL, "-q", "what are the codes for gates?"], { input });
  expect(result).toMatchObject({ exitCode: 0, text: "5120", reading: { way: "search", isWhole: false } });
  expect(result.reading.read).toBeLessThan(result.reading.tokens / 10);
  expect([box.ollama.requests.length, sent(box.ollama.requests[0])]).toEqual([
    1,
    expect.stringContaining("[line 141]\nThe gardener"),
  ]);
  expect(stderr).toMatch(/read the \d of its \d+ passages/);
});

test.each([
  ["Chinese", "园丁把大门的密码改成了5120。", "大门密码是多少？"],
  ["a compound", "Der Gärtner änderte den Gartentorschlüssel auf 5120.", "wie lautet der schlussel"],
])("%s is found", async (_name, fact, prompt) => {
  const box = sandbox([knowing("5120")], FACT);
  expect((await box.run([...SMALL, prompt], { input: book({ 99: fact }) })).stdout).toBe("5120\n");
  expect(box.ollama.requests).toHaveLength(1);
});

test("with no answer in the first passages, the model's other words are searched for", async () => {
  const box = sandbox([knowing("5120", "combination lock")], FACT);
  const input = book({ 120: "The combination of the lock is 5120." });
  expect((await box.run([...SMALL, "which PIN opens the castle?"], { input })).stdout).toBe("5120\n");
  expect(box.ollama.requests).toHaveLength(3);
});

test.each([
  [[], 0, "Not found. The whole input was read."],
  [["--max-parts", "3"], 7, "Not found in the passages that were read. They are not the whole input."],
])("with %j, an answer that is nowhere is exit %i", async (flags, exitCode, text) => {
  const box = sandbox([knowing("5120")], FACT);
  const { result, all } = await box.json([...SMALL, ...flags, "which PIN?"], { input: book({}) });
  expect(result).toMatchObject({ exitCode, text, reading: { isWhole: exitCode === 0 } });
  expect(box.ollama.texts.join().match(/until night fell/g).length === 150).toBe(exitCode === 0);
  expect(all("progress")[0].message).toMatch(/search 2 of \d+, about \d+ s left/);
});

test("an answer in a format is taken from the same passages", async () => {
  const box = sandbox([found("It is blue."), '"blue"'], FACT);
  const input = book({ 30: "The gate is painted blue." });
  expect((await box.run([...SMALL, "--choice", "red,blue", "what colour is the gate?"], { input })).stdout).toBe(
    "blue\n",
  );
  expect(sent(box.ollama.requests[1])).toContain("painted blue");
});

test("an answer that denies something is printed", async () => {
  const answer = "No, the warranty does not provide cover for water damage.";
  const outcome = await sandbox([found(answer)], FACT).run([...SMALL, "is water covered?"], { input: book({}) });
  expect(outcome).toMatchObject({ code: 0, stdout: `${answer}\n`, stderr: expect.stringContaining("--overflow pick") });
});

const weighed = (shares) => ({
  chunks: [
    {
      message: { content: '{"needs": "single fact"}' },
      logprobs: [
        {
          token: "single",
          logprob: Math.log(shares.single),
          top_logprobs: Object.entries(shares).map(([token, share]) => ({ token, logprob: Math.log(share) })),
        },
      ],
      done: true,
    },
  ],
});

test.each([
  ["rewrite", "map"],
  ["every", "pick"],
  ["overview", "combine"],
  ["fact", "search"],
  ["something else", "map"],
  [weighed({ single: 0.9, list: 0.1 }), "search"],
  [weighed({ single: 0.5, list: 0.45 }), "pick"],
])("where the model says %j, a long text is read by %s, and it is asked once", async (task, way) => {
  const box = sandbox([({ format }) => (format?.properties.lines ? '{"lines": [1]}' : format ? found("ok") : "ok")], {
    task,
  });
  // Paragraphs that are this much alike would be condensed.
  box.write(USER_CONFIG, "without: [summaries]");
  const { result } = await box.json([...SMALL, "Kannst du mal?"], { input: book({}) });
  expect([result.exitCode, result.reading.way, box.ollama.questions.length]).toEqual([0, way, 1]);
  expect(JSON.stringify(box.ollama.questions)).toContain("Kannst du mal?");
});

test("the model is asked once for a batch, and not where nothing depends on it", async () => {
  const box = sandbox([found("ok")], FACT);
  await box.run(["who?"], { input: book({}, 3) });
  await box.run([...SMALL, "--overflow", "search", "who?"], { input: book({}) });
  expect(box.ollama.questions).toEqual([]);
  box.write("a.txt", book({}));
  const batch = [...SMALL, "--record", "r.jsonl", "--each", "-j", "2", "--input", "files", "who?"];
  expect([(await box.run(batch, { input: "a.txt\n".repeat(3) })).stdout, box.ollama.questions.length]).toEqual([
    "ok\n".repeat(3),
    1,
  ]);
  expect((await box.run(["replay", "r.jsonl", "--check"])).code).toBe(0);
});

test("for a list, the model points to lines in every part, and code copies them", async () => {
  const pointing = (request) =>
    request.format
      ? JSON.stringify({
          lines: [9999, ...[...sent(request).matchAll(/\[(\d+)\] Ring/g)].map(([, number]) => Number(number))],
        })
      : /<input>\n(.*)\n<\/input>/s.exec(sent(request))[1];
  const box = sandbox([pointing], { task: "every" });
  const input = book({
    0: "Ring Ada on 555-0101.",
    75: "The telephone of Bo is 555-0102.",
    149: "Ring Cy on 555-0103.",
  });
  const { result } = await box.json([...SMALL, "list every telephone number"], { input });
  expect(result).toMatchObject({
    text: "Ring Ada on 555-0101.\nThe telephone of Bo is 555-0102.\nRing Cy on 555-0103.",
    reading: { way: "pick", isWhole: true },
  });
  expect(box.ollama.texts.join().match(/until night fell/g)).toHaveLength(147);
});

test("--dry-run asks nothing, and gives the cost of each way that may be taken", async () => {
  const box = sandbox();
  const { plan, text } = (await box.json([...SMALL, "--dry-run", "who built the bridge?"], { input: book({}) })).result;
  expect(plan.ways.map(({ way, read }) => [way, read < plan.tokens / 4])).toEqual([
    ["combine", false],
    ["search", true],
    ["pick", false],
    ["map", false],
  ]);
  expect([text, box.ollama.requests, box.ollama.questions]).toEqual([
    expect.stringMatching(/or search: about \d+ tokens/),
    [],
    [],
  ]);
});

test("--dry-run gives the time once the model has been measured", async () => {
  const box = sandbox([() => Bun.sleep(100).then(() => ({ text: "ok", promptTokens: 1000 }))]);
  const dryRun = async () => (await box.json(["--dry-run", "summarize"], { input: book({}, 20) })).result;
  expect((await dryRun()).text).toContain("time: unknown");
  await box.run(["summarize"], { input: book({}, 20) });
  expect(await dryRun()).toMatchObject({
    text: expect.stringMatching(/time: about \d+ s, at \d+ tokens a second/),
    plan: { way: "whole" },
  });
});

test("a prompt that the server had cached tells nothing of its speed", async () => {
  const box = sandbox([{ text: "ok", promptTokens: 2000, cachedTokens: 1900 }]);
  await box.run(["summarize"], { input: book({}, 20) });
  expect((await box.run(["--dry-run", "summarize"], { input: "short" })).stdout).toContain("time: unknown");
});

test("a long tool result is searched for the prompt, and not cut to its start", async () => {
  const box = sandbox([calls(call("fetch_book")), knowing("5120")]).serve([
    readOnly("fetch_book", { text: book({ 140: "The gate's code is 5120." }) }),
  ]);
  const { result } = await box.json([...SMALL, "what is the code of the gate?"]);
  expect(result).toMatchObject({ text: "5120", notices: ["result_cut"] });
});

test("--dir's search ranks passages where no line has the text as it is", async () => {
  const box = sandbox([calls(call("search_files", { text: "gate codes" })), "ok"]);
  box.write("notes/a.txt", book({}, 5));
  box.write("notes/b.txt", "Intro\nThe code of the gate is 5120.");
  const { all } = await box.json(["--dir", "notes", "look"]);
  expect(all("tool_result")[0].text).toContain("[b.txt, line 1]\nIntro\nThe code of the gate is 5120.");
});

const READER = `export default { plugins: [{ name: "mine", readers: [{
  name: "capitals",
  suits: ({ prompt }) => prompt.includes("shout"),
  read: ({ attachments }) => ({ text: attachments[0].text.match(/[A-Z]{4,}/g).join(), note: "Only capitals were read." }),
}] }] };`;

test.each([[["who would shout?"]], [["--overflow", "capitals", "summarize"]]])(
  "a plugin's reader serves %j",
  async (args) => {
    const box = sandbox();
    box.write("own.config.ts", READER);
    const { result, stderr } = await box.json([...SMALL, "--config", "own.config.ts", ...args], {
      input: book({ 9: "HELP" }),
    });
    expect([result.reading.way, sent(box.ollama.requests[0])]).toEqual([
      "capitals",
      expect.stringContaining("<input>\nHELP\n</input>"),
    ]);
    expect(stderr).toContain("Only capitals were read.");
  },
);

test("an unknown way is exit 2, with the nearest", async () => {
  expect(await sandbox().run(["--overflow", "serch", "hi"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean search?"),
  });
});
