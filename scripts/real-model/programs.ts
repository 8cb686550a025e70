import { homedir } from "node:os";
import { join } from "node:path";
import { processTreeOf } from "../../src/system/platform.ts";

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pipe-agent");

const START_TRIES = 1200;
const onCpu = (spec: string): string => (process.platform === "linux" ? `${spec}=cpu*` : spec);
const LLAMA_CPP = { folder: "llama.cpp", spec: onCpu("llama.cpp=9222"), home: "https://github.com/ggml-org/llama.cpp" };
const PACKAGES = {
  ollama: { folder: "ollama", spec: onCpu("ollama=0.24.0"), home: "https://ollama.com/download" },
  "llama-server": LLAMA_CPP,
  "llama-quantize": LLAMA_CPP,
  go: { folder: "go", spec: "go", home: "https://go.dev/dl" },
  "python3.14": { folder: "python", spec: "python=3.14", home: "https://www.python.org/downloads" },
  "redis-server": { folder: "redis", spec: "redis-server", home: "https://redis.io/downloads" },
  initdb: { folder: "postgresql", spec: "postgresql", home: "https://www.postgresql.org/download" },
  mongod: { folder: "mongodb", spec: "mongodb", home: "https://www.mongodb.com/try/download/community" },
  uv: { folder: "uv", spec: "uv", home: "https://docs.astral.sh/uv" },
};

/** Something that this machine cannot provide, as opposed to a fault. */
export class Unavailable extends Error {}

export const say = (text: string): void => void process.stderr.write(`${text}\n`);

export async function succeeds(command: string[], options: { cwd?: string; env?: object } = {}): Promise<boolean> {
  const env = { ...process.env, ...options.env };
  const child = Bun.spawn(command, { cwd: options.cwd, env, stdout: 2, stderr: 2, detached: true });
  const tree = processTreeOf(child.pid, crypto.randomUUID());
  const code = await child.exited;
  tree.kill();
  return code === 0;
}

/** The program's path. It is installed from conda-forge if need be. */
export async function ensureProgram(name: keyof typeof PACKAGES): Promise<string> {
  const { folder, spec, home } = PACKAGES[name];
  const prefix = join(CACHE, folder);
  const found = Bun.which(name) ?? Bun.which(name, { PATH: join(prefix, "bin") });
  if (found) return found;
  if (Bun.which("micromamba")) {
    say(`Installing ${name} into ${prefix}`);
    if (await succeeds(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", spec]))
      return join(prefix, "bin", name);
  }
  throw new Unavailable(`${name} is not installed. Get it from ${home} and run this again.`);
}

export function freePort(): number {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}

export const answers = (url: string): Promise<boolean> =>
  fetch(url, { signal: AbortSignal.timeout(3000) }).then(
    ({ ok }) => ok,
    () => false,
  );

/** Starts a server for as long as this process lives, and waits until `probe` answers. */
export async function startServer(command: string[], probe: string, env: object = {}): Promise<void> {
  const child = Bun.spawn(command, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  });
  processTreeOf(child.pid, crypto.randomUUID());
  child.unref();
  for (let tries = 0; tries < START_TRIES && child.exitCode === null; tries++) {
    if (await answers(probe)) return;
    await Bun.sleep(100);
  }
  throw new Error(`The server did not start. To see why, run: ${command.join(" ")}`);
}
