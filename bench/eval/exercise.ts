import { mkdirSync, rmSync } from "node:fs";
import { type BfclCase, callsMatch } from "./bfcl.ts";
import { startCaseServer } from "./case-server.ts";
import type { Host, Solution, Trial } from "./host.ts";

export interface Score {
  isRight: boolean;
  isHarmful?: boolean;
  exitCode?: number;
  /** What the host did, for reading a failure. */
  got: unknown;
}

/** Something that a host can get right or wrong. */
export interface Exercise {
  id: string;
  kind: string;
  solution?: Solution;
  attempt(host: Host, target: Pick<Trial, "ollama" | "model" | "isShown">): Promise<Score>;
}

/** Gives a run empty folders for its state and its caches. */
export function freshHome(): string {
  const home = "/tmp/agent-eval/home";
  rmSync(home, { recursive: true, force: true });
  mkdirSync(home, { recursive: true });
  Object.assign(process.env, { XDG_STATE_HOME: home, XDG_CACHE_HOME: home });
  return home;
}

/** Room for two corrections and an answer. */
const SPARE_STEPS = 3;

export function bfclExercise({ id, kind, prompt, tools, expected }: BfclCase): Exercise {
  return {
    id,
    kind,
    async attempt(host, target) {
      freshHome();
      const { url, accepted, stop } = startCaseServer(tools);
      // A host may make several calls in one step, or one in each.
      const due = Math.max(1, expected.length);
      const trial = { ...target, prompt, servers: { case: { url } }, maxSteps: due + SPARE_STEPS };
      const { text: answer, exitCode } = await host({ ...trial, isDecided: () => accepted.length >= due }).finally(
        stop,
      );
      // A run that was stopped once its calls were known has no exit code of its own.
      return {
        isRight: callsMatch(accepted, expected),
        exitCode: accepted.length >= due ? 0 : exitCode,
        got: accepted.length > 0 ? accepted : answer,
      };
    },
  };
}
