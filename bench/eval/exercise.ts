import { type BfclCase, callsMatch } from "./bfcl.ts";
import { startCaseServer } from "./case-server.ts";
import type { Host, Trial } from "./host.ts";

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
  attempt(host: Host, target: Pick<Trial, "ollama" | "model" | "isShown">): Promise<Score>;
}

/** Room for two corrections and an answer. */
const SPARE_STEPS = 3;

export function bfclExercise({ id, kind, prompt, tools, expected }: BfclCase): Exercise {
  return {
    id,
    kind,
    async attempt(host, target) {
      const { url, accepted, stop } = startCaseServer(tools);
      // A host may make several calls in one step, or one in each.
      const due = Math.max(1, expected.length);
      const trial = { ...target, prompt, servers: { case: { url } }, maxSteps: due + SPARE_STEPS };
      const { text: answer } = await host({ ...trial, isDecided: () => accepted.length >= due }).finally(stop);
      return { isRight: callsMatch(accepted, expected), got: accepted.length > 0 ? accepted : answer };
    },
  };
}
