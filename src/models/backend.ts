import type { Model } from "../core/model.ts";

export interface ModelOptions {
  model?: string;
  host?: string;
  numCtx?: number;
  maxTokens?: number;
  temperature?: number;
  seed?: number;
  topP?: number;
  topK?: number;
  stopSequences?: string[];
  mainGpu?: number;
  apiKey?: string;
  think?: boolean;
  timeout?: number;
}

export interface Caller {
  signal: AbortSignal;
  notice(code: string, message: string): void;
}

export type Finding = [status: "ok" | "warn", message: string];

/** One kind of model server, for one set of options. */
export interface Backend {
  /** What `agent doctor` calls it. */
  name: string;
  /** Finds the model, learns what it can do and settles its context. It loads nothing. */
  open(): Promise<Model>;
  list(): Promise<string[]>;
  /** What there is to say of the server or, given a model that has just run, of where that lies in memory. */
  diagnose(model?: string): Promise<Finding[]>;
  /** Where the server can download a model. It reports bytes. */
  pull?(model: string, report: (done: number, total: number) => void): Promise<void>;
}
