// Installs the dependencies, then runs its arguments under the pinned Bun. Needs only Node 20, or only Bun.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const version = JSON.parse(readFileSync(join(root, "package.json"), "utf8")).engines.bun;

/** @type {(command: string, args: string[], cwd: string) => void} */
function runOrExit(command, args, cwd) {
  const { status, error, stdout, stderr } = spawnSync(command, args, { cwd, encoding: "utf8" });
  if (status === 0) return;
  console.error(`${command} ${args.join(" ")} failed:\n${error?.message ?? stdout + stderr}`);
  process.exit(1);
}

/** @type {() => string} */
function findBun() {
  if (process.versions.bun) return process.execPath;
  const prefix = join(root, ".cache", `bun-${version}`);
  const bun = join(prefix, "node_modules", ".bin", "bun");
  if (!existsSync(bun)) {
    console.error(`Installing Bun ${version} into .cache/`);
    runOrExit("npm", ["install", "--prefix", prefix, "--no-package-lock", `bun@${version}`], root);
  }
  return bun;
}

const bun = findBun();
runOrExit(bun, ["install", "--frozen-lockfile"], root);

const env = { ...process.env, PATH: dirname(bun) + delimiter + process.env.PATH };
const child = spawn(bun, process.argv.slice(2), { cwd: root, env, stdio: "inherit" });
// The child stops what it started, so it must hear the signal and be waited for.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("exit", (status) => process.exit(status ?? 1));
