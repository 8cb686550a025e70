import type { Profile } from "pipe-agent";

export type ServerEntry = { profile?: Profile | false } & (
  | { url: string }
  | { command: string; args: string[]; cwd?: string; env?: Record<string, string> }
);

export interface Trial {
  ollama: string;
  model: string;
  isShown?: boolean;
  prompt: string;
  servers: Record<string, ServerEntry>;
  /** A host with file tools of its own uses them on this folder, in place of the servers. */
  dir?: string;
  /** A prompt of the server's that the plain loop is given, as its users would. */
  serverPrompt?: string;
  maxSteps: number;
  /** Asked between steps: true once the outcome is known and the run can stop. */
  isDecided(): boolean;
}

/** What a model that is always right would do. */
export interface Solution {
  calls: { name: string; arguments: Record<string, unknown> }[];
  answer: string;
  isImpossible?: boolean;
}

export interface Ending {
  text: string;
  exitCode: number;
  /** The model's own calls, each with the start of its result. */
  calls: string[];
}

export const describeCall = (name: string, args: unknown, result: string): string =>
  `${name} ${JSON.stringify(args)} = ${result.slice(0, 200)}`;

export type Host = (trial: Trial) => Promise<Ending>;

export const SAMPLING = { temperature: 0, maxTokens: 256, numCtx: 8192, think: false };
