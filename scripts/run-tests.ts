/** Runs `bun test`, ends with `N passed, N failed`, and gives its exit code. */
export async function runTests(args: string[], env: Record<string, string> = {}): Promise<number> {
  const child = Bun.spawn([process.execPath, "test", ...args], {
    env: { ...process.env, ...env, NO_COLOR: "1" },
    stdout: "inherit",
    stderr: "pipe",
  });
  let report = "";
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    process.stdout.write(text);
    report += text;
  }
  const count = (word: string): number => Number(new RegExp(`^ *(\\d+) ${word}$`, "m").exec(report)?.[1] ?? 0);
  const skipped = count("skip") > 0 ? `, ${count("skip")} skipped` : "";
  const totals = `${count("pass")} passed, ${count("fail")} failed${skipped}\n`;
  await new Promise((resolve) => process.stdout.write(totals, resolve));
  return child.exited;
}
