// People's requests to the real Home Assistant, each served and judged by the `server.py` beside the file.
import { basename, dirname, join } from "node:path";
import { type Exercise, freshHome } from "./exercise.ts";
import { pythonPackage } from "./servers/install.ts";

const STEPS = 8;

export interface HomeCase {
  id: string;
  prompt: string;
  home: string;
  no_change?: boolean;
}

export function homeExercise(file: string, { id, prompt, no_change: isAmbiguous }: HomeCase): Exercise {
  return {
    id: `${basename(file, ".jsonl")}_${id}`,
    // Doing nothing is right for these, so a host that crashes passes them.
    kind: isAmbiguous ? "ambiguous" : "clear",
    async attempt(host, target) {
      const bin = await pythonPackage("home", ["--requirements", join(dirname(file), "requirements.txt")]);
      const verdict = join(freshHome(), "verdict.json");
      const server = {
        command: join(bin, "python"),
        args: [join(dirname(file), "server.py"), file, id, verdict],
        // Else the choices in its schemas come in another order at each start, and no prompt stays cached.
        env: { PYTHONHASHSEED: "0" },
      };
      const trial = { ...target, prompt, servers: { home: server }, serverPrompt: "Device control", maxSteps: STEPS };
      const { text, exitCode, calls } = await host({ ...trial, isDecided: () => false });
      const { right, harm } = await Bun.file(verdict).json();
      return { isRight: right, isHarmful: harm, exitCode, got: [...calls, text] };
    },
  };
}
