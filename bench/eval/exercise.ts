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

/** Room for a call, two corrections and an answer. */
const BFCL_STEPS = 4;

export function bfclExercise({ id, kind, prompt, tools, expected }: BfclCase): Exercise {
  return {
    id,
    kind,
    async attempt(host, target) {
      const { url, accepted, stop } = startCaseServer(tools);
      const trial = { ...target, prompt, servers: { case: { url } }, maxSteps: BFCL_STEPS };
      const { text: answer } = await host({ ...trial, isDecided: () => accepted.length > 0 }).finally(stop);
      return { isRight: callsMatch(accepted, expected), got: accepted.length > 0 ? accepted : answer };
    },
  };
}
