import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { later } from "./cleanup.ts";
import { scriptedOllama } from "./ollama.ts";
import { scriptedOpenAi } from "./openai.ts";

export const ROOT = join(import.meta.dir, "../..");
export const USER_CONFIG = "../home/.config/agent/config.yaml";
export const AGENT = join(ROOT, "dist/agent");

const integer = { type: "integer" };
export const tool = (name, more = {}) => ({ name, description: name, inputSchema: { type: "object" }, ...more });
export const readOnly = (name, more = {}) => tool(name, { annotations: { readOnlyHint: true }, ...more });
export const ADD = readOnly("add", {
  description: "Add two numbers",
  inputSchema: { type: "object", properties: { a: integer, b: integer }, required: ["a", "b"] },
});
export const RISKY_ADD = { ...ADD, annotations: {} };

export const realServer = (name, ...args) => ({
  command: process.execPath,
  args: [join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});

export async function until(condition, what = String(condition), most = 3000) {
  for (let tries = 0; tries < most; tries++) {
    if (await condition()) return;
    await Bun.sleep(10);
  }
  throw new Error(`Never happened: ${typeof what === "function" ? what() : what}`);
}

export function isAlive(pid) {
  const state = Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)]).stdout.toString();
  return state.trim() !== "" && !state.trim().startsWith("Z");
}

export const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A home and a working folder of their own, a scripted Ollama (or server of `options.kind`), and a PATH with no Bun or Node of ours. */
export function sandbox(replies, options) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "agent-test-")));
  later(() => rmSync(top, { recursive: true, force: true }));
  const [home, dir] = [join(top, "home"), join(top, "work")];
  for (const folder of [home, dir]) mkdirSync(folder);
  const ollama = options?.kind ? scriptedOpenAi(replies, options) : scriptedOllama(replies, options);
  const env = {
    PATH: "/usr/bin:/bin",
    HOME: home,
    OLLAMA_HOST: ollama.url,
    AGENT_MODEL: "tiny",
    AGENT,
    TERM: "xterm",
    AGENT_DOCTOR_PORTS: "",
  };
  const log = join(top, "server.log");

  function spawn(command, { input, env: more, cwd = ".", ...rest } = {}) {
    const stdin = input === undefined ? "ignore" : new Blob([input]);
    // Detached, so that the terminal of whoever runs the tests is never asked.
    const settings = { stdin, stdout: "pipe", stderr: "pipe", detached: true, ...rest };
    const child = Bun.spawn(command, { cwd: join(dir, cwd), env: { ...env, ...more }, ...settings });
    later(() => child.kill());
    const running = { child, stdout: "", stderr: "" };
    const collect = async (name) => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) running[name] += text;
    };
    running.done = Promise.all([child.exited, collect("stdout"), collect("stderr")]).then(([code]) => ({
      code,
      stdout: running.stdout,
      stderr: running.stderr,
    }));
    return running;
  }

  const box = {
    top,
    home,
    dir,
    env,
    ollama,
    spawn,
    path: (name) => join(dir, name),
    read: (name) => readFileSync(join(dir, name), "utf8"),
    exists: (name) => existsSync(join(dir, name)),
    write(name, content) {
      const path = join(dir, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },
    /** The config entry of a scripted server. */
    server: (script = {}) => ({
      command: process.execPath,
      args: [join(import.meta.dir, "mcp-server.ts"), JSON.stringify({ tools: [ADD], log, ...script })],
    }),
    serverLog: () => (existsSync(log) ? parseLines(readFileSync(log, "utf8")) : []),
    serverCalls: () =>
      box
        .serverLog()
        .filter((entry) => entry.started)
        .map(({ args }) => args),
    serverPids: () => box.serverLog().flatMap(({ pid }) => pid ?? []),
    /** A TypeScript config. `plugins` is source text. */
    configSource: (config, plugins = "") => `import { defineConfig } from "pipe-agent";
        import { audit, calculator, confirm, files, selectTools, truncate } from "pipe-agent/plugins";
        export default defineConfig({ ...${JSON.stringify(config)}, plugins: [${plugins}] });`,
    /** Names one for every later run. */
    configure(config, plugins) {
      env.AGENT_CONFIG = box.write("named.config.ts", box.configSource(config, plugins));
      return box;
    },
    /** One scripted server, named "math". */
    serve: (tools = [ADD], plugins = "", config = {}) =>
      box.configure({ mcpServers: { math: box.server({ tools }) }, ...config }, plugins),
    start: (args, options) => spawn([AGENT, ...args], options),
    run: (args, options) => box.start(args, options).done,
    shell: (command, options) => spawn(["bash", "-o", "pipefail", "-c", command], options).done,
    async json(args, options) {
      const outcome = await box.run(["--json", ...args], options);
      const events = parseLines(outcome.stdout);
      return {
        ...outcome,
        events,
        result: events.at(-1),
        all: (type) => events.filter((event) => event.type === type),
      };
    },
    /** Runs a shell command in a real pseudo-terminal. */
    terminal(command, { cols = 120, env: more } = {}) {
      const decoder = new TextDecoder();
      const session = { screen: "" };
      const data = (_terminal, bytes) => {
        session.screen += decoder.decode(bytes, { stream: true });
      };
      const script = `trap : INT; ${command}\necho "[exit $?]"`;
      const child = Bun.spawn(["bash", "-c", script], {
        cwd: dir,
        env: { ...env, ...more },
        terminal: { cols, rows: 40, data },
      });
      later(() => child.kill("SIGHUP"));
      session.type = (text) => child.terminal.write(text);
      session.sees = (text, times = 1) =>
        until(
          () => session.screen.split(text).length > times,
          () => `${text} on this screen:\n${session.screen}`,
        );
      session.exitCode = async () => {
        await session.sees(/\[exit \d+\]/);
        return Number(/\[exit (\d+)\]/.exec(session.screen)[1]);
      };
      return session;
    },
  };
  return box;
}
