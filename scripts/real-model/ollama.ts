import { homedir } from "node:os";
import { join } from "node:path";
import { baseOf, parseHost } from "../../src/system/address.ts";
import { processTreeOf } from "../../src/system/platform.ts";

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pipe-agent");
const PACKAGE = process.platform === "linux" ? "ollama=0.24.0=cpu*" : "ollama=0.24.0";
const START_TRIES = 300;

/** Something that this machine cannot provide, as opposed to a fault. */
export class Unavailable extends Error {}

export interface RealOllama {
  url: string;
  /** The `ollama` program, installed if need be. */
  program(): Promise<string>;
}

export const say = (text: string): void => void process.stderr.write(`${text}\n`);

export async function succeeds(command: string[], options: { cwd?: string; env?: object } = {}): Promise<boolean> {
  const env = { ...process.env, ...options.env };
  const child = Bun.spawn(command, { cwd: options.cwd, env, stdout: 2, stderr: 2, detached: true });
  const tree = processTreeOf(child.pid, crypto.randomUUID());
  const code = await child.exited;
  tree.kill();
  return code === 0;
}

const answers = (url: string): Promise<boolean> =>
  fetch(`${url}/api/version`, { signal: AbortSignal.timeout(3000) }).then(
    ({ ok }) => ok,
    () => false,
  );

async function program(): Promise<string> {
  const prefix = join(CACHE, "ollama");
  const found = Bun.which("ollama") ?? Bun.which("ollama", { PATH: join(prefix, "bin") });
  if (found) return found;
  if (Bun.which("micromamba")) {
    say(`Installing Ollama into ${prefix}`);
    if (await succeeds(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", PACKAGE])) {
      return join(prefix, "bin", "ollama");
    }
  }
  throw new Unavailable("Ollama is not installed. Get it from https://ollama.com/download and run this again.");
}

export function freePort(): number {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}

/** The Ollama that is running, or one that is started for as long as this process lives. */
export async function ensureOllama(): Promise<RealOllama> {
  const running = baseOf(parseHost(process.env.OLLAMA_HOST));
  if (await answers(running)) {
    say(`Using the Ollama at ${running}`);
    return { url: running, program };
  }
  const path = await program();
  const url = `http://127.0.0.1:${freePort()}`;
  say(`Starting Ollama at ${url}`);
  const models = path.startsWith(CACHE) && { OLLAMA_MODELS: join(CACHE, "models") };
  const env = { ...models, ...process.env, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1", OLLAMA_MAX_LOADED_MODELS: "1" };
  const child = Bun.spawn([path, "serve"], { env, stdio: ["ignore", "ignore", "ignore"], detached: true });
  processTreeOf(child.pid, crypto.randomUUID());
  child.unref();
  for (let tries = 0; tries < START_TRIES && child.exitCode === null; tries++) {
    if (await answers(url)) return { url, program };
    await Bun.sleep(100);
  }
  throw new Error(`Ollama did not start. Run \`${path} serve\` to see why.`);
}
