/** Every error code, with the exit code that it gives. */
export const EXIT_CODES = {
  internal: 1,
  plugin_failed: 1,
  records_failed: 1,
  replay_differs: 1,
  usage: 2,
  config: 2,
  config_untrusted: 2,
  input: 2,
  ollama_unreachable: 3,
  ollama_unauthorized: 3,
  model_missing: 3,
  model_failed: 3,
  answer_invalid: 3,
  server_failed: 4,
  max_steps: 5,
  max_calls: 5,
  repeating: 5,
  timeout: 5,
  answer_cut: 5,
  context_full: 5,
  input_too_long: 5,
  stopped: 5,
  needs_approval: 6,
  tool_required: 7,
  tool_failed: 7,
  unfinished: 7,
  no_match: 8,
  hangup: 129,
  interrupted: 130,
  output_closed: 141,
  terminated: 143,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

/** A failure whose message names the cause and what to do next. */
export class AgentError extends Error {
  override readonly name = "AgentError";
  readonly exitCode: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.exitCode = EXIT_CODES[code];
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function toAgentError(error: unknown): AgentError {
  if (error instanceof AgentError) return error;
  return new AgentError("internal", `Unexpected failure: ${messageOf(error)}\nAdd --debug for the stack trace.`, {
    cause: error,
  });
}

/** The error's message and those frames of its stack that lie in the user's own files. */
export function withOwnStack(error: unknown): string {
  const frames = error instanceof Error ? (error.stack ?? "").split("\n") : [];
  const own = frames.filter((line) => /^\s+at .*[/\\]/.test(line) && !/\$bunfs|~BUN|node:/.test(line));
  return [messageOf(error), ...own].join("\n");
}

export function pluginFailure(plugin: string, hook: string, error: unknown): AgentError {
  return new AgentError("plugin_failed", `Plugin "${plugin}" failed in ${hook}: ${withOwnStack(error)}`);
}

/** The failure that sets the exit code: a signal wins, then the lowest code. */
export function decidingFailure(failures: AgentError[]): AgentError | undefined {
  const rank = ({ exitCode }: AgentError): number => (exitCode > 128 ? 0 : exitCode);
  return failures.toSorted((a, b) => rank(a) - rank(b))[0];
}
