export type ServerEntry = { url: string } | { command: string; args: string[]; cwd?: string };

export interface Trial {
  ollama: string;
  model: string;
  prompt: string;
  servers: Record<string, ServerEntry>;
  maxSteps: number;
  /** Asked between steps: true once the outcome is known and the run can stop. */
  isDecided(): boolean;
}

/** Runs one trial and gives the answer. */
export type Host = (trial: Trial) => Promise<string>;

export const SAMPLING = { temperature: 0, maxTokens: 256, numCtx: 8192, think: false };
