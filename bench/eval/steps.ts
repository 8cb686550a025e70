import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Exercise } from "./exercise.ts";

const STEPS = 8;
/** The failures of this many first cases are not read. */
const REPORTED = 20;

/** Cases of several steps, each served and judged by the `server.py` beside the file. */
export function stepExercise(file: string, { id, prompt }: { id: string; prompt: string }, place: number): Exercise {
  return {
    id: `${place < REPORTED ? "report" : "tune"}_${id}`,
    kind: "several steps",
    async attempt(host, target) {
      const folder = mkdtempSync(join(tmpdir(), "agent-steps-"));
      const verdict = join(folder, "verdict.json");
      const server = {
        command: "python3",
        args: [join(dirname(file), "server.py"), id, verdict],
        env: { PYTHONPATH: process.env.PYTHONPATH ?? "" },
      };
      const { text, exitCode, calls } = await host({
        ...target,
        prompt,
        servers: { case: server },
        maxSteps: STEPS,
        isDecided: () => false,
      });
      const { right } = await Bun.file(verdict).json();
      rmSync(folder, { recursive: true });
      return { isRight: right, exitCode, got: [...calls, text] };
    },
  };
}
