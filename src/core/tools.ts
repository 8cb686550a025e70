import { AgentError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { canonicalJson, scalarsIn } from "../base/json.ts";
import type { Image } from "./messages.ts";
import type { Profile, ToolFacts } from "./profile.ts";
import type { Question } from "./question.ts";
import type { ToolTraits } from "./tool-traits.ts";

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
  /** A helper that is offered only when a `beforeModel` adds it from `ctx.tools`. `--tools` does not filter it. */
  onDemand?: boolean;
}

export interface Tool extends ToolTraits {
  /** What the model calls it: the tool's own name, or `server__tool` on a clash. */
  name: string;
  server: string;
  tool: string;
  description: string;
  inputSchema: JsonObject;
  annotations: ToolAnnotations;
  onDemand?: boolean;
  /** Only on a server that has a profile. */
  profile?: ToolFacts;
  /** Of a plugin's tool: the folders that its relative paths start from. */
  folders?: string[];
  /** In guided steps it is listed by its name alone. */
  isNameOnly?: boolean;
  /** In guided steps, code gives these arguments, and the model is not asked for them. */
  filled?: JsonObject;
}

export interface ToolCall extends ToolTraits {
  id: string;
  server: string;
  tool: string;
  arguments: JsonObject;
  inputSchema: JsonObject;
  annotations: ToolAnnotations;
  profile?: ToolFacts;
  /** The plugin that made it with `ctx.callTool`. The model's own calls have none. */
  caller?: string;
  /** The model made it only when it was asked again. */
  isSecondTry?: boolean;
  /** Its caller needs the whole result, however long. */
  isWhole?: boolean;
  /** What the call would change, for the person who approves it. */
  preview?: string;
  /** How many lines of a file it would add and remove. */
  lines?: { added: number; removed: number };
  /** Only in `confirmToolCall`: why a plugin wants a person to judge this very call. */
  concern?: string;
  /** Only in `confirmToolCall`: an approval may be kept for later runs. */
  canLast?: boolean;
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
  /** What it calls itself and says of itself, once it has started. */
  ownName?: string;
  instructions?: string;
  /** That of its entry in the config. False rules out every other. */
  profile?: Profile | false;
}

/** The server failed, as opposed to a tool that answers with an error. It is the run's failure. */
export class ServerFailure extends AgentError {
  constructor(
    message: string,
    /** The call never left; or the server went away with it; or the server is there, but gave no result in time. */
    readonly fate: "unsent" | "lost" | "late",
  ) {
    super("server_failed", message);
  }
}

export interface CallOptions {
  signal: AbortSignal;
  /** Hears that the server is up and the call is about to leave. If it throws, the call stays. */
  onSend(): void;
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
  /** The user wants it started only for a call that was asked for, and not for a read that may merely help. */
  readonly staysAsleep?: boolean;
  wake?(): Promise<void>;
  /** Throws a `ServerFailure`. */
  call(tool: string, args: JsonObject, options: CallOptions): Promise<ToolResult>;
}

/** A tool as its server lists it. */
export interface Listing {
  server: ServerInfo;
  definition: ToolDefinition;
}

/** The port for the approvals that outlast a process. Each is for one tool of one server, as that lists it now. */
export interface Approvals {
  has(listing: Listing): boolean;
  add(listing: Listing): void;
}

const matchers = new Map<string, (name: string) => boolean>();

/** Each is compiled once, since a profile tries its globs on every tool. */
function matcherOf(glob: string): (name: string) => boolean {
  // Loaded only by a run that has a glob.
  const picomatch: typeof import("picomatch") = require("picomatch/posix");
  // A negated glob would match one of the three forms of nearly every tool.
  const matcher = matchers.get(glob) ?? picomatch(glob, { dot: true, bash: true, nonegate: true });
  matchers.set(glob, matcher);
  return matcher;
}

/**
 * Whether a glob matches `tool`, `server/tool` or `server__tool`. Exceptions follow it, each after a space and a `!`.
 * @example matchesTool("fs/* !fs/write_*", { server: "fs", tool: "read_file" }) // true
 */
export function matchesTool(glob: string, { server, tool }: { server: string; tool: string }): boolean {
  const names = [tool, `${server}/${tool}`, `${server}__${tool}`];
  const matches = (part: string): boolean =>
    part === "*" || (part !== "" && names.some((name) => matcherOf(part)(name)));
  const [wanted = "", ...exceptions] = glob.split(" !");
  return matches(wanted) && !exceptions.some(matches);
}

/** As `matchesTool`, for a rule that holds a tool back. Other hosts' rules spell `files.delete` as `files_delete`. */
export const restrictsTool = (glob: string, { server, tool }: { server: string; tool: string }): boolean =>
  matchesTool(glob, { server, tool }) || matchesTool(glob, { server, tool: tool.replace(/[^\w-]/g, "_") });

/** Whether a tool runs without approval when no plugin has an opinion. One that is given an address may send data out. */
export function runsUnasked({
  annotations,
  roles,
  arguments: args = {},
}: Pick<Tool, "annotations" | "roles"> & { arguments?: JsonObject }): boolean {
  const reachesOut = (): boolean =>
    !!roles.address || scalarsIn(args).some((value) => /^\s*(https?|ftp|wss?):\/\//i.test(value));
  return annotations.readOnlyHint === true && !(annotations.openWorldHint ?? reachesOut());
}

/** The same for two calls of one tool with equal arguments, in whatever order. */
export const callKey = ({ server, tool, arguments: args }: Pick<ToolCall, "server" | "tool" | "arguments">): string =>
  canonicalJson([server, tool, args]);
