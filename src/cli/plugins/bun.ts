// The Bun inside our executable, as a package manager.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { readManifest } from "../../config/packages/package.ts";

export const BUN_ENVIRONMENT = { BUN_BE_BUN: "1", NO_COLOR: "1", DO_NOT_TRACK: "1" };

/** `failure` opens the error, which then has Bun's own reasons. */
export async function runBun(args: string[], cwd: string, signal: AbortSignal, failure: string): Promise<void> {
  const child = Bun.spawn([process.execPath, ...args, "--ignore-scripts"], {
    cwd,
    env: { ...process.env, ...BUN_ENVIRONMENT },
    stdio: ["ignore", "ignore", "pipe"],
    signal,
  });
  const [said, code] = await Promise.all([child.stderr.text(), child.exited]);
  signal.throwIfAborted();
  const reasons = said.split("\n").filter((line) => line.trim() && !/^(Resolv|Saved lockfile)/.test(line));
  if (code !== 0) throw new AgentError("config", [failure, ...reasons].join("\n"));
}

export function temporaryFolder(parent = tmpdir()): Disposable & { path: string } {
  const path = mkdtempSync(join(parent, ".agent-"));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

/** A folder with no package.json, such as a skill's, gets its own name. */
export async function packFolder(folder: string, tarball: string, signal: AbortSignal): Promise<void> {
  const manifest = readManifest(folder);
  using copy = manifest.name && manifest.version ? undefined : temporaryFolder();
  if (copy) {
    cpSync(folder, copy.path, { recursive: true, filter: (path) => !/^(node_modules|\.git)$/.test(basename(path)) });
    const name = basename(folder).replace(/[^\w.-]+/g, "-");
    writeFileSync(join(copy.path, "package.json"), JSON.stringify({ name, version: "0.0.0", ...manifest }));
  }
  await runBun(["pm", "pack", "--filename", tarball], copy?.path ?? folder, signal, `${folder} cannot be packed.`);
}
