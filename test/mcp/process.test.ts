import { describe, expect, test } from "bun:test";
import { call, calls, never } from "../support/ollama.ts";
import { ADD, isAlive, readOnly, sandbox, until } from "../support/sandbox.ts";

const addOnce = () => sandbox([calls(call("add", { a: 2, b: 3 })), "done"]);
const only = (box, server) => box.configure({ mcpServers: { math: server } });

test("a server gets its own variables on a safe base, and its cwd", async () => {
  const box = sandbox([calls(call("environment")), "done"]);
  box.write("sub/x", "");
  only(box, { ...box.server({ tools: [readOnly("environment")] }), env: { COLOUR: "red" }, cwd: "sub" });
  await box.run(["go"], { env: { AWS_SECRET_ACCESS_KEY: "no", LANG: "C.UTF-8" } });
  const seen = JSON.parse(box.ollama.results()[0]);
  expect(seen).toMatchObject({ COLOUR: "red", PATH: box.env.PATH, LANG: "C.UTF-8", cwd: box.path("sub") });
  expect(seen).not.toHaveProperty("AWS_SECRET_ACCESS_KEY");
});

test.each([
  ["is missing", () => ({ command: "no-such-server" }), /"no-such-server" was not found/],
  ["has no cwd", (box) => ({ ...box.server(), cwd: "gone" }), /gone, is not a folder/],
  ["exits", (box) => box.server({ stderr: "first\nno licence\n", exit: 1 }), /exited with code 1[\s\S]*no licence/],
  ["hangs", (box) => ({ ...box.server({ silent: true, stderr: "stuck" }), startTimeout: 2 }), /within 2 s[\s\S]*stuck/],
])("a server that %s gives exit 4 with its name and the cause", async (_name, make, cause) => {
  const box = sandbox();
  const { code, stderr } = await only(box, make(box)).run(["hi"]);
  expect(code).toBe(4);
  expect(stderr).toContain('"math"');
  expect(stderr).toMatch(cause);
  expect(box.serverPids().filter(isAlive)).toEqual([]);
});

test("an optional server may fail", async () => {
  const { result } = await only(sandbox(), { command: "no-such-server", optional: true }).json(["hi"]);
  expect(result).toMatchObject({ exitCode: 0, notices: ["server_skipped"] });
});

test("servers start in parallel", async () => {
  const box = sandbox();
  const silent = box.server({ silent: true });
  const running = box.configure({ mcpServers: { a: silent, b: silent } }).start(["hi"]);
  await until(() => box.serverPids().length === 2);
  expect(running.child.exitCode).toBeNull();
});

test.each([
  { banner: "ready!\n" },
  { banner: "no line break" },
  { extra: { error: null } },
  { tools: [{ ...ADD, noise: 2 ** 20 }] },
])("a noisy server works: %j", async (script) => {
  const box = addOnce();
  await only(box, box.server(script)).run(["add"]);
  expect(box.ollama.results()).toEqual(["5"]);
});

describe("no server outlives the run", () => {
  const behind = (box, launcher) => {
    const { command, args } = box.server({ stubborn: true });
    return only(box, { command: "sh", args: ["-c", `${launcher} "$@"; true`, "sh", command, ...args] });
  };
  const expectNoSurvivor = async (box) => {
    expect(box.serverPids()).toHaveLength(1);
    await until(() => !box.serverPids().some(isAlive));
  };

  test.each(process.platform === "linux" ? ["", "timeout 100", "env -i setsid -w"] : [""])(
    "behind sh -c %j",
    async (launcher) => {
      const box = behind(sandbox(), launcher);
      expect((await box.run(["hi"])).code).toBe(0);
      await expectNoSurvivor(box);
    },
  );

  test.each([
    ["SIGINT", 130],
    ["SIGTERM", 143],
    ["SIGHUP", 129],
    ["SIGQUIT", 131],
  ])("after %s", async (signal, exitCode) => {
    const box = behind(sandbox([never]), "");
    const running = box.start(["hi"]);
    await until(() => box.ollama.requests.length > 0);
    running.child.kill(signal);
    expect((await running.done).code).toBe(exitCode);
    await expectNoSurvivor(box);
  });

  test("after a plugin calls process.exit", async () => {
    const box = sandbox();
    box.configure(
      { mcpServers: { math: box.server({ stubborn: true }) } },
      `{ name: "p", onInput: () => process.exit(9) }`,
    );
    expect((await box.run(["hi"])).code).toBe(9);
    await expectNoSurvivor(box);
  });
});
