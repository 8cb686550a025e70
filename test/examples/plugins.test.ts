import { expect, test } from "bun:test";
import { join } from "node:path";
import { runScripted } from "pipe-agent/testing";
import dates from "../../examples/own-tool.ts";
import redact from "../../examples/redact.ts";
import selectOnly from "../../examples/select-only.ts";
import shortenResults from "../../examples/shorten-results.ts";
import { call, calls } from "../support/ollama.ts";
import { ROOT, realServer, sandbox, tool } from "../support/sandbox.ts";

const calling = (...list) => ({
  replies: [{ calls: list.map(([name, args]) => ({ name, arguments: args })) }, "Done."],
});

test("redact keeps a card number and a password from the model", async () => {
  const box = sandbox();
  box.write("settings.ini", "card 4111 1111 1111 1111\npassword=hunter22\ncolour=green\n");
  const script = calling(["read_file", { path: "settings.ini" }]);
  const { requests } = await runScripted({ dir: [box.dir], plugins: [redact] }, script);
  const { text } = requests[1].messages.at(-1);
  expect(text).toContain("colour=green");
  expect(text).not.toMatch(/4111|hunter22/);
});

test("select-only lets nothing but one SELECT through, even under --yes", async () => {
  const tools = ["read_query", "write_query", "describe_table"].map((name) => ({ ...tool(name), run: () => "ran" }));
  const script = calling(
    ["read_query", { query: " SELECT * FROM orders;" }],
    ["describe_table", { table_name: "orders" }],
    ["read_query", { query: "SELECT 1; DROP TABLE orders" }],
    ["read_query", { query: "WITH old AS (SELECT 1) DELETE FROM orders" }],
    ["describe_table", { table_name: "orders); DROP TABLE orders" }],
    ["write_query", { query: "SELECT 1" }],
  );
  for (const yes of [false, true]) {
    const { toolResults, result } = await runScripted(
      { yes, plugins: [{ name: "sqlite", tools }, selectOnly] },
      script,
    );
    expect(toolResults.map(({ status }) => status)).toEqual(["ok", "ok", "denied", "denied", "denied", "denied"]);
    expect(result.exitCode).toBe(0);
  }
});

test("own-tool counts days, and its schema stops what is no date", async () => {
  const script = calling(
    ["days_between", { from: "2026-03-03", to: "2026-06-21" }],
    ["days_between", { from: "spring", to: "2026-06-21" }],
  );
  const { toolResults } = await runScripted({ plugins: [dates] }, script);
  expect(toolResults).toMatchObject([{ text: "110 days" }, { status: "error", text: expect.stringContaining("from") }]);
});

test("approve-by-rule allows three drafts on the real server, and nothing else", async () => {
  const paths = ["drafts/../notes.txt", "drafts/1", "drafts/2", "drafts/3", "drafts/4"];
  const box = sandbox([calls(...paths.map((path) => call("write_file", { path, content: "x" }))), "Done."]);
  box.write("drafts/0", "");
  box.configure({ mcpServers: { filesystem: realServer("filesystem", ".") } });
  const { code } = await box.run(["--plugin", join(ROOT, "examples/approve-by-rule.ts"), "write some files"]);
  expect(paths.map(box.exists)).toEqual([false, true, true, true, false]);
  expect(code).toBe(6);
});

test("shorten-results has the model shorten a long result, and leaves a short one", async () => {
  const box = sandbox();
  box.write("long.txt", `${"Nothing happened today.\n".repeat(200)}The fence is green.\n`);
  box.write("short.txt", "Rain.");
  const script = calling(["read_file", { path: "long.txt" }], ["read_file", { path: "short.txt" }]);
  const config = { dir: [box.dir], plugins: [shortenResults] };
  const { toolResults } = await runScripted(config, { ...script, generated: ["The fence is green."] });
  expect(toolResults.map(({ text }) => text)).toEqual(["The fence is green.", "Rain."]);
});
