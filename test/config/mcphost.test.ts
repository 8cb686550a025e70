import { expect, test } from "bun:test";
import { httpServer } from "../support/http-server.ts";
import { call, calls } from "../support/ollama.ts";
import { ADD, readOnly, sandbox } from "../support/sandbox.ts";

const HOME_FILE = "../home/.mcphost.yml";

function withHomeConfig(replies) {
  const box = sandbox(replies);
  const { command, args } = box.server({ tools: [ADD, readOnly("other")] });
  box.write(
    HOME_FILE,
    `mcpServers:\n  math:\n    type: local\n    command: ${JSON.stringify([command, ...args])}\n    allowedTools: [add]\n`,
  );
  return box;
}

test("its home config, flags and server__tool names work untouched", async () => {
  const box = withHomeConfig([calls(call("math__add", { a: 2, b: 3 })), "5"]);
  const flags = [
    "-m",
    "ollama:tiny",
    "--stream=false",
    "--compact",
    "--max-steps",
    "0",
    "--top-k",
    "5",
    "--provider-url",
    box.ollama.url,
  ];
  const { stdout, stderr } = await box.run([...flags, "-p", "add"], { env: { OLLAMA_HOST: "127.0.0.1:1" } });
  expect([stdout, box.ollama.offered(), box.ollama.requests[0].options.top_k]).toEqual(["5\n", ["add"], 5]);
  expect(stderr).toContain("--compact is not used");
});

test("the file of its first run, all comments, works", async () => {
  const box = sandbox();
  box.write(HOME_FILE, "# MCPHost\nmcpServers:\n# model: x\n");
  expect(await box.run(["hi"])).toEqual({ code: 0, stdout: "ok\n", stderr: "" });
});

test("its keys, variables, remote servers and builtins", async () => {
  const keys = [];
  const web = httpServer((request) => void keys.push(request.headers.get("x-key")));
  const box = sandbox([calls(call("read_file", { path: "a.txt" })), "done"]);
  box.write("notes/a.txt", "hello");
  box.write(
    HOME_FILE,
    `system-prompt: Be brief.\nmax-tokens: \${env://MOST:-99}\nstop-sequences: [END]\nmcpServers:
  web: { type: remote, url: "${web.url}", headers: ["X-Key: \${env://KEY}"] }
  disk: { type: builtin, name: fs, options: { allowed_directories: [notes] }, allowedTools: [read_file, write_file] }
  shell: { type: builtin, name: bash }`,
  );
  const { stderr } = await box.run(["read"], { env: { KEY: "a: b" } });
  expect([box.ollama.offered(), box.ollama.results(), keys[0]]).toEqual([["add", "read_file"], ["hello"], "a: b"]);
  expect(box.ollama.requests[0]).toMatchObject({
    options: { num_predict: 99, stop: ["END"] },
    messages: [{ content: "Be brief." }, {}],
  });
  expect(stderr).toContain("builtin bash");
});

test.each([
  [["-m", "anthropic:claude"], "cloud provider anthropic"],
  [["-m", "openai/gpt-4"], "cloud provider openai"],
  [["-s", "chat.json"], "mcphost's -s"],
  [["--save-session", "chat.json"], "--save-session"],
])("%j is refused by name", async (flags, cause) => {
  expect(await sandbox().run([...flags, "hi"])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});

test("a shell hook that could block a call refuses its config, and only that", async () => {
  const box = withHomeConfig();
  box.write(".mcphost/hooks.yml", "hooks:\n  PreToolUse:\n    - matcher: bash\n");
  expect(await box.run(["hi"])).toMatchObject({ code: 2, stderr: expect.stringContaining("command-hook") });
  expect((await box.run(["--no-config", "hi"])).code).toBe(0);
  box.write(".mcphost/hooks.yml", "hooks:\n  PostToolUse:\n    - matcher: bash\n");
  expect(await box.run(["hi"])).toMatchObject({ code: 0, stderr: expect.stringContaining("do not run") });
});

test.each([
  "#!/usr/bin/env -S mcphost script\n# Greets\n---\ntemperature: ${heat:-0.5}\n---\nGreet ${name} in ${env://CITY}.\n",
  "---\r\ntemperature: 0.5\r\nprompt: Greet ${name} in ${env://CITY}.\r\n",
])("a script takes its arguments, and the home config's servers: %j", async (script) => {
  const box = withHomeConfig();
  box.write("greet.sh", script);
  await box.run(["script", "greet.sh", "--args:name", "${x}: y"], { env: { CITY: "Oslo" } });
  expect(box.ollama.requests[0]).toMatchObject({
    options: { temperature: 0.5 },
    messages: [{ content: "Greet ${x}: y in Oslo." }],
  });
  expect(box.ollama.offered()).toEqual(["add"]);
  expect((await box.run(["script", "greet.sh"], { env: { CITY: "Oslo" } })).stderr).toContain("--args:name");
});

test("a script that names servers gets only those", async () => {
  const box = withHomeConfig();
  box.write("s.sh", "---\nmcpServers:\n  disk: { type: builtin, name: fs }\n---\nLook.");
  await box.run(["script", "s.sh"]);
  expect(box.ollama.offered()).toEqual(["read_file", "list_files", "search_files"]);
});

test("an argument that the script does not have gets a warning", async () => {
  const box = sandbox();
  box.write("s.sh", "Translate into ${lang:-German}.");
  expect((await box.run(["script", "s.sh", "--args:lnag", "French"])).stderr).toMatch(
    /--args:lnag .*Did you mean lang/,
  );
});
