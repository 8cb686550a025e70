import { expect, test } from "bun:test";
import { dirname, join } from "node:path";
import { AGENT, ROOT, sandbox } from "../support/sandbox.ts";

const shell = (box, command) =>
  box.shell(command, { env: { PATH: `${dirname(AGENT)}:${process.env.PATH}`, EXAMPLES: join(ROOT, "examples") } });

test("commit-message commits the answer, and nothing when the model fails or nothing is staged", async () => {
  const box = sandbox([{ status: 500, error: "out of memory" }, "Add the gate code"]);
  const commit = () => shell(box, 'GIT_EDITOR=true "$EXAMPLES/commit-message.sh"');
  await shell(box, "git init -q && git config user.name test && git config user.email test@localhost");
  expect(await commit()).toMatchObject({ code: 1, stderr: "Nothing is staged.\n" });
  await shell(box, "echo 'gate 5120' > notes.txt && git add .");
  expect((await commit()).code).toBe(3);
  expect((await commit()).code).toBe(0);
  expect((await shell(box, "git log --format=%s")).stdout).toBe("Add the gate code\n");
  expect(box.ollama.requests.at(-1).messages.at(-1).content).toContain("+gate 5120");
});

test.if(!!Bun.which("jq"))("label-tickets prints a row for each ticket that got a label", async () => {
  const label = ({ messages: [{ content }] }) =>
    content.includes("password") ? "no JSON" : JSON.stringify({ kind: "bug", urgent: content.includes("crashes") });
  const outcome = await shell(sandbox([label]), '"$EXAMPLES/label-tickets.sh" < "$EXAMPLES/tickets.csv"');
  expect(outcome).toMatchObject({ code: 1, stdout: "101\tbug\ttrue\n103\tbug\tfalse\n" });
});

test("cron-job is silent on success, and keeps the last digest on a failure", async () => {
  const box = sandbox(["Disk full.", { text: "Disk", reason: "length" }]);
  box.write("app.log", "ERROR disk full\n");
  const job = () => shell(box, '"$EXAMPLES/cron-job.sh" app.log digest.txt');
  expect(await job()).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(await job()).toMatchObject({ code: 5, stderr: expect.stringContaining("A limit was reached") });
  box.ollama.stop();
  expect(await job()).toMatchObject({ code: 3, stderr: expect.stringContaining("The last digest stays") });
  expect(box.read("digest.txt")).toBe("Disk full.\n");
});

test("cron-job asks no model about an empty log", async () => {
  const box = sandbox();
  box.write("app.log", "\n");
  expect((await shell(box, '"$EXAMPLES/cron-job.sh" app.log digest.txt')).code).toBe(0);
  expect([box.read("digest.txt"), box.ollama.requests]).toEqual(["The log is empty.\n", []]);
});
