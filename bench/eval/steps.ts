import { dirname, join } from "node:path";
import { type Exercise, freshHome } from "./exercise.ts";
import { pythonPackage } from "./servers/install.ts";

const STEPS = 8;
/** The failures of this many first cases are not read. */
const REPORTED = 20;

/** Cases of several steps, each served and judged by the `server.py` beside the file. */
export function stepExercise(file: string, { id, prompt }: { id: string; prompt: string }, place: number): Exercise {
  return {
    id: `${place < REPORTED ? "report" : "tune"}_${id}`,
    kind: "several steps",
    async attempt(host, target) {
      const bin = await pythonPackage("steps", ["--no-deps", "bfcl-eval==2026.3.23", "mpmath"]);
      const verdict = join(freshHome(), "verdict.json");
      const server = { command: join(bin, "python"), args: [join(dirname(file), "server.py"), id, verdict] };
      const { text, exitCode, calls } = await host({
        ...target,
        prompt,
        servers: { case: server },
        maxSteps: STEPS,
        isDecided: () => false,
      });
      const { right } = await Bun.file(verdict).json();
      return { isRight: right, exitCode, got: [...calls, text] };
    },
  };
}
