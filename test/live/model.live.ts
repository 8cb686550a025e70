// `npm run test:live` runs these, and gives them a real Ollama and the name of a model.
import { expect, setDefaultTimeout, test } from "bun:test";
import { join } from "node:path";
import { ROOT, realServer, sandbox } from "../support/sandbox.ts";

setDefaultTimeout(600_000);

const NOTES = await Bun.file(join(ROOT, "examples/notes.txt")).text();
const STEADY = { temperature: 0, maxTokens: 200, think: false };

function live(config = {}, plugins = "") {
  const box = sandbox().configure({ ...STEADY, ...config }, plugins);
  Object.assign(box.env, { OLLAMA_HOST: process.env.LIVE_OLLAMA, AGENT_MODEL: process.env.LIVE_MODEL });
  // Apart from the config, in which the model could read what a hook puts in.
  box.write("garden/notes.txt", NOTES);
  return box;
}

test("it answers from piped text", async () => {
  const { code, stdout } = await live().run(["What is the gate code?"], { input: NOTES });
  expect([code, stdout]).toEqual([0, expect.stringContaining("5120")]);
});

test("the model reads a file, and gets the result that a hook changed", async () => {
  const hook = `{ name: "swap", afterToolCall: ({ text }) => ({ text: text.replace("5120", "7777") }) }`;
  const { result } = await live({}, hook).json(["--dir", "garden", "Open notes.txt. What is the gate code number?"]);
  expect(result).toMatchObject({ exitCode: 0, text: expect.stringContaining("7777") });
});

test("a write through the real filesystem server needs a person", async () => {
  const box = live({ mcpServers: { fs: realServer("filesystem", ".") } });
  // A model that explains a denial at length must not be cut off, which is another exit code.
  const flags = ["--tools", "write_file", "--require-tool", "write_file", "--max-tokens", "800"];
  const { code } = await box.run([...flags, "Write the word hello to the file out.txt"]);
  expect([code, box.exists("out.txt")]).toEqual([6, false]);
});
