import type { Model, Purpose } from "../core/model.ts";

export interface ModelOptions extends Purpose {
  model?: string;
  host?: string;
  api?: "ollama" | "openai";
  numCtx?: number;
  maxTokens?: number;
  temperature?: number;
  seed?: number;
  topP?: number;
  topK?: number;
  stopSequences?: string[];
  mainGpu?: number;
  apiKey?: string;
  timeout?: number;
}

export interface Caller {
  signal: AbortSignal;
  notice(code: string, message: string): void;
}

/** A model that a server has. What the server does not say is left out. */
export interface Listed extends Partial<Model["supports"]> {
  name: string;
  bytes?: number;
  /** The most that it takes; where the server has fixed it, that. */
  context?: number;
  /** It runs on another machine. */
  isRemote?: boolean;
}

export type Finding = [status: "ok" | "warn", message: string];

/** One kind of model server, for one set of options. */
export interface Backend {
  /** What `agent doctor` calls it. */
  name: string;
  /** Finds the model, learns what it can do and settles its context. It loads nothing. */
  open(): Promise<Model>;
  list(): Promise<Listed[]>;
  /** What there is to say of the server or, given a model that has just run, of where that lies in memory. */
  diagnose(model?: string): Promise<Finding[]>;
  /** Where the server can download a model. It reports bytes. */
  pull?(model: string, report: (done: number, total: number) => void): Promise<void>;
}
