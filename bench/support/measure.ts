import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Launch {
  command: string[];
  cwd?: string;
  env?: Record<string, string | undefined>;
  stdin?: Blob;
}

export const AGENT = join(import.meta.dir, "../../dist/agent");
const DEADLINE_MS = 900_000;

/** Runs a whole process to its end, and throws unless it exits 0. */
export async function timeRun({
  command,
  stdin,
  ...where
}: Launch): Promise<{ ms: number; stdout: string; stderr: string }> {
  const started = performance.now();
  const child = Bun.spawn(command, { ...where, stdin: stdin ?? "ignore", stderr: "pipe", timeout: DEADLINE_MS });
  const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
  if (code !== 0) throw new Error(`${command.join(" ")} exited with ${code}:\n${stderr}`);
  return { ms: performance.now() - started, stdout, stderr };
}

/** Through GNU time, since a child's peak as Bun reports it starts from this process's own. */
export async function weighRun(launch: Launch): Promise<{ ms: number; mib: number }> {
  const time = Bun.which("gtime") ?? Bun.which("time");
  if (!time)
    throw new Error("Peak memory is measured with GNU time. Install it: apt install time, or brew install gnu-time.");
  const { ms, stderr } = await timeRun({ ...launch, command: [time, "-f", "\n%M", ...launch.command] });
  return { ms, mib: Number(stderr.trim().split("\n").at(-1)) / 1024 };
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

/** A folder that goes when the process ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "agent-bench-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
