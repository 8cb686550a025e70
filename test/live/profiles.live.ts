// Each shipped profile on its real server. `npm run test:profiles` runs these. They need Linux, micromamba and chromium.
import { expect, setDefaultTimeout, test } from "bun:test";
import { dirname, join } from "node:path";
import { pythonPackage } from "../../bench/eval/servers/install.ts";
import { SITE } from "../../bench/eval/servers/site.ts";
import { browser, excel, memory, postgres, redis, web } from "../../bench/eval/servers/worlds.ts";
import { servers } from "../../plugins/servers/index.ts";
import { call, calls, promptOf } from "../support/ollama.ts";
import { parseLines, sandbox } from "../support/sandbox.ts";

setDefaultTimeout(600_000);

/** The cases of home-assistant-datasets, beside the `server.py` that serves them. See docs/figures.md. */
const { HOME_CASES } = process.env;

async function runOn(entry, name, args, ...made) {
  const box = sandbox([...made.map((one) => calls(one)), "done"]).configure({ mcpServers: { real: entry } });
  const tools = parseLines((await box.run(["tools", "--json"])).stdout);
  const { match } = servers().profiles.find((profile) => profile.name === name);
  const listed = tools.filter(({ tool }) => match.tools.some((signature) => signature.startsWith(`${tool}(`)));
  expect(listed.length).toBeGreaterThan(0);
  expect(listed.filter(({ profile }) => !profile?.names.includes(name)).map(({ tool }) => tool)).toEqual([]);
  const run = await box.json(args);
  return { ...run, shown: promptOf(box.ollama.requests[0]), results: run.all("tool_result") };
}

async function runIn(world, ...rest) {
  const { entry, reset } = await world.open();
  await reset();
  return runOn(entry, world.name, ...rest);
}

test("memory", async () => {
  expect((await runIn(memory, ["what does Tomas drive?"])).shown).toMatch(/open_nodes Tomas Berg gives:\n.*Volvo/);
});

test("fetch is still asked about", async () => {
  const fetching = call("fetch", { url: `${SITE}/fees` });
  expect((await runIn(web, [`read ${SITE}/fees`], fetching)).code).toBe(6);
  expect(
    (await runIn(web, ["--read-only", "--allow", "fetch", `read ${SITE}/fees`], fetching)).results[0].text,
  ).toContain("27 euros");
});

test("Playwright shows the page that it opens", async () => {
  const { results } = await runIn(
    browser,
    ["--allow", "browser_navigate", `open ${SITE}/fees`],
    call("browser_navigate", { url: `${SITE}/fees` }),
  );
  expect(results).toMatchObject([{ text: expect.stringContaining("35 cents") }]);
});

test("Redis is read with no question and no change, and its failures are known", async () => {
  const reads = [
    call("type", { key: "motd" }),
    call("get", { key: "customer:17" }),
    call("hgetall", { name: "customer:17" }),
  ];
  const { shown, results, result } = await runIn(redis, ["which plan is customer 17 on?"], ...reads);
  expect(shown).toMatch(/Keys: cache:home, .*customer:17 is a hash, .*gold/s);
  expect([results.map(({ status }) => status), result.changes, result.exitCode]).toEqual([
    ["ok", "error", "ok"],
    [],
    0,
  ]);
  const gone = await runIn(redis, ["--yes", "delete nothing"], call("delete", { key: "nothing" }));
  expect([gone.result.changes, gone.code]).toEqual([[], 7]);
});

test("Excel shows the cells of a named workbook by their addresses", async () => {
  expect((await runIn(excel, ["bolts in inventory.xlsx?"])).shown).toContain('A3="Bolts" B3=230');
});

test("PostgreSQL shows a named table unasked, and asks about SQL", async () => {
  const { shown, code } = await runIn(postgres, ["count the boats"], call("execute_sql", { sql: "SELECT 1" }));
  expect([shown.includes("length_m"), code]).toEqual([true, 6]);
});

test("SQLite is read with no question", async () => {
  const bin = await pythonPackage("sqlite", ["mcp<2", "mcp-server-sqlite"]);
  const entry = { command: join(bin, "mcp-server-sqlite"), args: ["--db-path", "a.db"] };
  const reads = ["SELECT 6 * 7", "SELECT * FROM missing", "DELETE FROM a"].map((query) =>
    call("read_query", { query }),
  );
  expect((await runOn(entry, "sqlite", ["6 * 7?"], ...reads)).results.map(({ status }) => status)).toEqual([
    "ok",
    "error",
    "error",
  ]);
});

test.skipIf(!HOME_CASES)(
  "Home Assistant shows its devices, and tells how to reach one whose name is shared",
  async () => {
    const bin = await pythonPackage("home", ["--requirements", join(dirname(HOME_CASES), "requirements.txt")]);
    const args = [join(dirname(HOME_CASES), "server.py"), HOME_CASES, "home1-us-smart-lock-03", "verdict.json"];
    const locking = call("intent__HassTurnOn", { name: "Smart Lock" });
    const { shown, results } = await runOn(
      { command: join(bin, "python"), args },
      "home-assistant",
      ["--yes", "Lock the smart lock"],
      locking,
    );
    expect(shown).toContain("lock: Rear Door Lock (in Garage), Smart Lock (in Entry)");
    expect(results[0].text).toContain('{"name":"Smart Lock","domain":["lock"]}');
  },
);
