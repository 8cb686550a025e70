#!/usr/bin/env node
// The `agent` of an npm install: runs the source under the Bun that came as an optional dependency.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";
import { isNonGlibcLinuxSync } from "detect-libc";

const isWindows = process.platform === "win32";

/** @type {(name: string) => string} */
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

/** @type {(message: string) => never} */
function fail(message) {
  console.error(`[error] ${message}`);
  process.exit(1);
}

/** @type {() => string} */
function findBun() {
  const system = isWindows ? "windows" : process.platform;
  const name = `@oven/bun-${system}-${process.arch.replace("arm64", "aarch64")}${isNonGlibcLinuxSync() ? "-musl" : ""}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/bun${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(`The runtime ${name} is missing. Install pipe-agent again, with --include=optional.`);
  }
}

// A stranger's folder must not be able to set OLLAMA_HOST, preload code, redirect imports or have packages fetched.
const guards = [
  "--no-env-file",
  `--config=${beside("bunfig.toml")}`,
  `--tsconfig-override=${beside("no-tsconfig.json")}`,
  "--no-install",
];
// Bun would drop a `--` that came first, so it gets one of its own.
const child = spawn(findBun(), [...guards, beside("launched.ts"), "--", ...process.argv.slice(2)], {
  stdio: "inherit",
});
// On Windows the child hears the console itself, and any signal from here would kill it.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => isWindows || child.kill(signal));
child.on("error", (error) => fail(`Cannot start the runtime: ${error.message}`));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
