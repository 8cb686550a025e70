import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";

const UNNAMED = { env: { AGENT_MODEL: "" } };
const listing = (owner, ...ids) => ({ "/v1/models": { data: ids.map((id) => ({ id, owned_by: owner })) } });
const COPY = {
  ...listing("unsloth", "hf.co/unsloth/copy", "tiny"),
  "/api/tags": { models: [{ name: "hf.co/unsloth/copy", remote_host: "https://ollama.com" }] },
};

test.each([
  ["gpt-oss:120b-cloud", listing("library", "gpt-oss:120b-cloud", "tiny")],
  ["big:Cloud", listing("a-proxy", "big:Cloud", "tiny")],
  ["hf.co/unsloth/copy", COPY],
])("through /v1, %s is never picked, and is told of when it is named", async (name, routes) => {
  const box = sandbox(["ok"], { kind: "unknown", routes });
  expect((await box.run(["hi"], UNNAMED)).stderr).not.toContain("leaves this machine");
  expect((await box.run(["-q", "-m", name, "hi"])).stderr).toContain("leaves this machine");
  expect(box.ollama.requests.map(({ model }) => model)).toEqual(["tiny", name]);
});

test("with only a cloud model, nothing is sent", async () => {
  const [v1, own] = [
    sandbox(["ok"], { kind: "unknown", routes: listing("library", "a:cloud") }),
    sandbox(["ok"], { models: { "a:CLOUD": {} } }),
  ];
  for (const box of [v1, own])
    expect([(await box.json(["hi"], UNNAMED)).result.error.code, box.ollama.requests]).toEqual(["model_missing", []]);
});

test("Ollama is known whoever owns its newest model", async () => {
  expect((await sandbox(["ok"], { kind: "unknown", routes: COPY }).run(["hi"])).stderr).toContain("Leave /v1 off");
});

test("of a llama-server's models, the loaded one is picked", async () => {
  const data = [
    ["idle", "unloaded"],
    ["busy", "loaded"],
  ].map(([id, value]) => ({ id, owned_by: "llamacpp", status: { value } }));
  const box = sandbox(["ok"], { kind: "unknown", routes: { "/v1/models": { data } } });
  await box.run(["hi"], UNNAMED);
  expect(box.ollama.requests[0].model).toBe("busy");
});
