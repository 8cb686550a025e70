import type { JsonObject } from "./json.ts";
import type { Image } from "./messages.ts";
import type { Question } from "./plugin.ts";

/** MCP's hints. They are the server's own claim. */
export interface ToolAnnotations {
  title?: string;
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: JsonObject;
  annotations?: ToolAnnotations;
}

export interface Tool {
  /** What the model calls it: the tool's own name, or `server__tool` on a clash. */
  name: string;
  server: string;
  tool: string;
  description: string;
  inputSchema: JsonObject;
  annotations: ToolAnnotations;
  onDemand?: boolean;
}

export interface ToolCall {
  id: string;
  server: string;
  tool: string;
  arguments: JsonObject;
  inputSchema: JsonObject;
  annotations: ToolAnnotations;
}

/** Every kind of content but images is already in `text`, so a redactor misses none. */
export interface ToolResult {
  text: string;
  images?: Image[];
  isError?: boolean;
}

/** How a server was started or reached. */
export interface ServerInfo {
  name: string;
  command?: string;
  args?: string[];
  cwd?: string;
  url?: string;
}

export interface CallOptions {
  signal: AbortSignal;
  progress(done: number, total?: number, message?: string): void;
  ask(question: Question): Promise<string | undefined>;
}

/** The port that a server fills. */
export interface ToolSource {
  readonly info: ServerInfo;
  readonly tools: ToolDefinition[];
  /** Brings `tools` up to date. It is a new list only if it has changed. */
  refresh(): Promise<void>;
  /** True while `tools` is only remembered. No call is judged on such a list. */
  readonly isAsleep: boolean;
  wake?(): Promise<void>;
  call(tool: string, args: JsonObject, options: CallOptions): Promise<ToolResult>;
}

/**
 * Whether a glob matches `tool`, `server/tool` or `server__tool`.
 * @example matchesTool("fs/read_*", { server: "fs", tool: "read_file" }) // true
 */
export function matchesTool(glob: string, { server, tool }: { server: string; tool: string }): boolean {
  const names = [tool, `${server}/${tool}`, `${server}__${tool}`];
  // Loaded only by a run that has a glob.
  const picomatch: typeof import("picomatch") = require("picomatch/posix");
  // A negated glob would match one of the three forms of nearly every tool.
  return names.some((name) => picomatch.isMatch(name, glob, { dot: true, bash: true, nonegate: true }));
}

/** Whether a tool runs without approval when no plugin has an opinion. */
export const runsUnasked = ({ readOnlyHint, openWorldHint }: ToolAnnotations): boolean =>
  readOnlyHint === true && openWorldHint !== true;
