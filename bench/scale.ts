// How time and memory grow with the input, as whole processes against an Ollama that answers at once.
import "../build.ts";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { instantOllama } from "./instant-ollama.ts";

const LINE = "2026-01-01 12:00:00 INFO worker finished its job in good time\n";
const DEADLINE_MS = 600_000;

const ollama = instantOllama();
const folder = mkdtempSync(join(tmpdir(), "agent-bench-"));

async function measure(lines: number, flags: string[]): Promise<{ ms: number; mib: number }> {
  const input = Bun.file(join(folder, "input"));
  await input.write(LINE.repeat(lines));
  const command = ["dist/agent", "--no-config", "-q", "-m", "instant", "--host", ollama.url.origin, ...flags, "label"];
  const started = performance.now();
  const child = Bun.spawn(command, {
    stdin: Bun.file(input.name as string),
    stdout: "ignore",
    stderr: "pipe",
    timeout: DEADLINE_MS,
  });
  if ((await child.exited) !== 0) throw new Error(await child.stderr.text());
  return { ms: performance.now() - started, mib: (child.resourceUsage()?.maxRSS ?? NaN) / 2 ** 20 };
}

try {
  const [few, many] = [await measure(10_000, ["--each"]), await measure(100_000, ["--each"])];
  console.log(`--each, 100,000 lines: ${(many.ms / 100_000).toFixed(2)} ms a line`);
  console.log(
    `  peak memory ${many.mib.toFixed(0)} MiB, ${(many.mib / few.mib).toFixed(2)} times that of 10,000 lines`,
  );
  const megabytes = (count: number): ReturnType<typeof measure> =>
    measure((count * 1e6) / LINE.length, ["--max-parts", "9999"]);
  const [small, large] = [await megabytes(2), await megabytes(20)];
  console.log(`20 MB in parts: ${large.ms.toFixed(0)} ms, ${(large.ms / small.ms).toFixed(1)} times that of 2 MB`);
} finally {
  rmSync(folder, { recursive: true });
  await ollama.stop(true);
}
