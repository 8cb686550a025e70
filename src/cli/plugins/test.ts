import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { untilAborted } from "../../base/abort.ts";
import { AgentError } from "../../base/errors.ts";
import { objectIn } from "../../base/json.ts";
import { visible } from "../../base/text.ts";
import { describeLoadError } from "../../config/import-module.ts";
import { readManifest } from "../../config/packages/package.ts";
import { kindOfPath, readText } from "../../system/files.ts";
import type { CommandLine } from "../command-line.ts";
import { writeTypes } from "../init/write-types.ts";
import { provideOwnModules } from "../own-modules.ts";
import type { Shell } from "../shell.ts";
import { BUN_ENVIRONMENT, runBun, temporaryFolder } from "./bun.ts";

const USES_RUNNER = /["'](bun|node):test["']/;

/** A fresh clone of a package has neither its types nor its dependencies, and its author may have no npm. */
async function preparePackage({ log, signal }: Shell): Promise<void> {
  const { agent, dependencies, devDependencies } = readManifest(".");
  if (!agent) return;
  writeTypes();
  const names = Object.keys({ ...objectIn(dependencies), ...objectIn(devDependencies) });
  const missing = names.filter((name) => !kindOfPath(join("node_modules", name)));
  if (missing.length === 0) return;
  log.line("info", "note", `Installing ${missing.join(", ")} into node_modules.`);
  await runBun(["install", "--no-save", "--omit=peer"], ".", signal, "The dependencies cannot be installed.");
}

/** Bun's runner cannot see into the executable, so our modules are copied out of it. */
function preloadIn(folder: string): string {
  if (!Bun.isStandaloneExecutable) return join(import.meta.dir, "preload.ts");
  const root = dirname(Bun.main);
  for (const name of readdirSync(root).filter((name) => name.endsWith(".js")))
    writeFileSync(
      join(folder, name),
      readFileSync(join(root, name), "utf8")
        .replaceAll(`"${root}/`, '"./')
        .replace(/^\/\/ @bun.*/, "// @bun"),
    );
  return join(folder, "preload.js");
}

async function passUnderRunner(file: string, { signal }: Shell): Promise<boolean> {
  using folder = temporaryFolder();
  const args = ["--no-install", "test", "--preload", preloadIn(folder.path), resolve(file)];
  const env = { ...process.env, ...BUN_ENVIRONMENT };
  return (await Bun.spawn([process.execPath, ...args], { env, stdio: ["ignore", 2, 2], signal }).exited) === 0;
}

async function passesAlone(file: string, { log, signal }: Shell): Promise<boolean> {
  try {
    await untilAborted(import(resolve(file)), signal);
    return true;
  } catch (error) {
    signal.throwIfAborted();
    log.line("error", "error", describeLoadError(file, error));
    return false;
  }
}

/** `agent plugins test [FILE...]`. A file that uses no test runner passes if it runs to its end without throwing. */
export async function test(named: string[], _line: CommandLine, shell: Shell): Promise<number> {
  const found = (): string[] =>
    ["", "test/", "tests/"].flatMap((folder) => [...new Bun.Glob(`${folder}*.test.{ts,js,mts,mjs}`).scanSync()]);
  const files = named.length > 0 ? named : found();
  if (files.length === 0) throw new AgentError("usage", "This folder has no file that ends in .test.ts. Name one.");
  await preparePackage(shell);
  provideOwnModules();
  let failed = 0;
  for (const file of files.sort()) {
    const usesRunner = USES_RUNNER.test(await readText(file, "usage"));
    if (await (usesRunner ? passUnderRunner(file, shell) : passesAlone(file, shell)))
      shell.stdout.write(visible(`${file} passed\n`));
    else failed++;
  }
  return Math.sign(failed);
}
