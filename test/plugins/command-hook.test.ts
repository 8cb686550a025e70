import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { ADD, RISKY_ADD, sandbox } from "../support/sandbox.ts";

const own = (fields) => `echo '${JSON.stringify({ hookSpecificOutput: fields })}'`;

async function hooked(script, { when = "before", tool = ADD, options, others = "", flags = [] } = {}) {
  const box = sandbox([calls(call("add", { a: 1, b: 2 })), "done"]);
  box.write("hook.sh", `cat >> heard.jsonl\n${script}`);
  const entry = { use: "command-hook", options: { [when]: ["sh", "hook.sh"], ...options } };
  const { all, code, stderr } = await box.serve([tool], `${JSON.stringify(entry)}, ${others}`).json(["add", ...flags]);
  return { box, code, stderr, ended: all("tool_result")[0] };
}

test("a hook hears the call and the result as JSON, once each", async () => {
  const { box, ended } = await hooked("", { options: { after: ["sh", "hook.sh"] } });
  const about = { cwd: box.dir, tool_name: "mcp__math__add", tool_input: { a: 1, b: 2 }, tool_use_id: ended.id };
  expect(Bun.JSONL.parse(box.read("heard.jsonl"))).toMatchObject([
    { ...about, hook_event_name: "PreToolUse" },
    { ...about, hook_event_name: "PostToolUse", tool_response: { text: "3", isError: false } },
  ]);
  expect([ended.text, ended.plugins]).toEqual(["3", undefined]);
});

test.each([
  ["exit 2", "echo Not today >&2; exit 2", "Not today"],
  ["a decision", own({ permissionDecision: "deny", permissionDecisionReason: "Not today" }), "Not today"],
  ["a question that --yes does not answer", own({ permissionDecision: "ask" }), "needs a person"],
])("%s keeps the call from its tool", async (_name, script, reason) => {
  const { box, ended } = await hooked(script, { flags: ["--yes"] });
  expect(box.serverCalls()).toEqual([]);
  expect(ended).toMatchObject({
    text: expect.stringContaining(reason),
    plugins: [{ name: "hook.sh", action: "denied" }],
  });
});

test.each([
  ["another exit code", "echo oops >&2; exit 1", {}, "exited with 1. oops"],
  ["output that is no JSON", `echo debug; ${own({ permissionDecision: "deny" })}`, {}, "no JSON object"],
  ["a misspelt decision", own({ permissionDecision: "denied" }), {}, "not allow, ask or deny"],
  ["a decision in the wrong place", `echo '{"permissionDecision":"deny"}'`, {}, "inside hookSpecificOutput"],
  ["silence", "sleep 30", { timeout: 0.2 }, "no answer within 0.2 s"],
  ["a missing program", "", { before: ["no-such-program; touch x"] }, "did not start"],
])("%s denies the call and fails the run", async (_name, script, options, message) => {
  const { box, code, stderr } = await hooked(script, { options });
  expect([code, box.serverCalls(), box.exists("x")]).toEqual([1, [], false]);
  expect(stderr).toContain(message);
});

test("a hook may approve a call, and change its arguments", async () => {
  const { box } = await hooked(own({ permissionDecision: "allow", updatedInput: { a: 5, b: 2 } }), { tool: RISKY_ADD });
  expect(box.serverCalls()).toEqual([{ a: 5, b: 2 }]);
});

test("it judges the arguments again where a later plugin has changed them", async () => {
  const others = '{ name: "later", beforeToolCall: () => ({ arguments: { a: 666, b: 2 } }) }';
  const { box, ended } = await hooked(`! grep -q '"a":666' heard.jsonl || exit 2`, { others });
  expect([ended.status, box.serverCalls()]).toEqual(["denied", []]);
});

test.each([
  [own({ updatedMCPToolOutput: "many", additionalContext: "It is rounded." }), "many\nIt is rounded."],
  [`echo '{"decision":"block","reason":"Secret."}'`, "The result was withheld. Secret."],
  ["exit 1", "The result was withheld. A plugin failed while checking it."],
])("after a call, %s decides what the model gets", async (script, text) => {
  expect((await hooked(script, { when: "after" })).ended.text).toBe(text);
});

test("a hook for other tools is not run", async () => {
  const { box, ended } = await hooked("exit 2", { options: { tools: ["delete_*"] } });
  expect([ended.status, box.exists("heard.jsonl")]).toEqual(["ok", false]);
});

test("continue: false ends the run", async () => {
  const { box, code, stderr } = await hooked(`echo '{"continue":false,"stopReason":"Enough."}'`);
  expect([code, box.serverCalls(), stderr]).toEqual([
    5,
    [],
    expect.stringContaining('"hook.sh" stopped the run: Enough.'),
  ]);
});
