import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";

const sent = (box) => box.ollama.requests.at(-1).messages.at(-1);
const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

test.each([
  ["a BOM and CRLF", Buffer.from("\ufeffcafé\r\n😀\r\n")],
  ["UTF-16", Buffer.from("\ufeffcafé\r\n😀\r\n", "utf16le")],
])("%s reads as clean text: piped, with -f and with --each", async (_name, bytes) => {
  const box = sandbox([({ messages }) => messages.at(-1).content]);
  box.write("a.txt", bytes);
  const clean = { code: 0, stdout: "café\n😀\n", stderr: "" };
  expect(await box.run([], { input: bytes })).toEqual(clean);
  expect(await box.run(["--each"], { input: bytes })).toEqual(clean);
  await box.run(["-f", "a.txt", "read it"]);
  expect(sent(box).content).toContain('name="a.txt">\ncafé\n😀\n');
});

test.each([[[]], [["--each"]]])(
  "with %j a bad byte is replaced with a warning, and a split emoji is whole",
  async (flags) => {
    const box = sandbox();
    const running = box.start(["-q", ...flags], { stdin: "pipe" });
    running.child.stdin.write(Buffer.from("636166e920f09f", "hex"));
    await running.child.stdin.flush();
    await Bun.sleep(300);
    running.child.stdin.write(Buffer.from("9880", "hex"));
    running.child.stdin.end();
    expect((await running.done).stderr).toContain("not all UTF-8");
    expect(sent(box).content).toBe("caf\ufffd 😀");
  },
);

test("binary and missing input are refused by name", async () => {
  const box = sandbox();
  const bytes = Buffer.from([7, 0, 0, 200]);
  box.write("a.bin", bytes);
  expect(await box.run(["hi"], { input: bytes })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("stdin is binary"),
  });
  expect((await box.run(["--each", "hi"], { input: PNG })).code).toBe(2);
  expect((await box.run(["-f", "a.bin", "hi"])).stderr).toContain("a.bin is binary");
  expect((await box.run(["-f", "gone.txt", "hi"])).stderr).toContain("Cannot read gone.txt: no such file");
});

test("an image goes to a vision model, and is an error for another", async () => {
  const box = sandbox(["ok"], { models: { tiny: {}, eyes: { capabilities: ["completion", "vision"] } } });
  box.write("a.png", PNG);
  expect(await box.run(["-f", "a.png", "what?"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot see images"),
  });
  await box.run(["-m", "eyes", "-f", "a.png", "what?"]);
  expect(sent(box).images).toEqual([PNG.toString("base64")]);
});

test("an empty pipe gets a notice, and with -r nothing runs", async () => {
  const box = sandbox().serve();
  expect(await box.shell('true | "$AGENT" -r hi')).toEqual({ code: 0, stdout: "", stderr: "" });
  expect([box.ollama.requests, box.serverPids()]).toEqual([[], []]);
  expect((await box.shell('true | "$AGENT" hi')).stderr).toContain("Stdin is empty");
});

test.each([
  ['ls *.txt | xargs "$AGENT" summarize', "only the names"],
  ['while read line; do "$AGENT" "$line"; done < a.txt', "partly read"],
])("the slip in %s gets a warning", async (command, warning) => {
  const box = sandbox();
  box.write("a.txt", "one\ntwo\n");
  expect((await box.shell(command)).stderr).toContain(warning);
});

test.each(['yes | "$AGENT" hi', 'yes | tr -d "\\n" | "$AGENT" --each --max-input 1MiB hi'])(
  "endless input ends: %s",
  async (command) => {
    const { code, stderr } = await sandbox().shell(command);
    expect(code).toBe(5);
    expect(stderr).toContain("--max-input");
  },
);

test.each(["< empty.log", "-f empty.log", "--choice ok,alarm < /dev/null"])(
  "with %s there is a notice, and the model is told that the input is empty",
  async (how) => {
    const box = sandbox();
    box.write("empty.log", "");
    expect((await box.shell(`"$AGENT" "Triage this log" ${how}`)).stderr).toContain("is empty");
    expect(sent(box).content).toContain("the input is empty");
  },
);

test.each([
  ['-f notes/*.md "what is due?"', "what is due?"],
  ['"what is due?" -f notes/*.md', "what is due?"],
  ["-f notes/*.md notes that are due", "notes that are due"],
])("%s attaches every file", async (words, prompt) => {
  const box = sandbox();
  for (const name of ["a", "b", "c d"]) box.write(`notes/${name}.md`, "text");
  await box.shell(`"$AGENT" ${words}`);
  expect(sent(box).content.match(/<input name/g)).toHaveLength(3);
  expect(sent(box).content).toEndWith(`</input>\n\n${prompt}`);
});

test("an empty pipe gives the same job as -n", async () => {
  const box = sandbox().serve();
  await box.shell('true | "$AGENT" remember that; "$AGENT" -n remember that');
  expect(box.ollama.texts).toEqual([expect.not.stringContaining("empty"), box.ollama.texts[0]]);
});
