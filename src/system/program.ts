import { untilAborted, within } from "../base/abort.ts";
import { shortEnvironment } from "./environment.ts";
import { APART, IS_WINDOWS, processTreeOf } from "./platform.ts";

export interface ProgramOptions {
  cwd?: string;
  /** Its stdin. */
  input?: string;
  /** Ends the program. What it has written by then is still given. */
  signal: AbortSignal;
}

export interface ProgramOutcome {
  /** Stdout and stderr, as they came. */
  output: string;
  stdout: string;
  stderr: string;
  /** Missing if it was ended before it exited. */
  exitCode?: number;
  /** It wrote too much, and was ended for that. */
  isCut: boolean;
}

const MARKER = "AGENT_PROGRAM_ID";
const MOST_CHARACTERS = 2 ** 24;
const LAST_OUTPUT_MS = 200;

/**
 * Runs a list of words as a program, or a text in the system's shell. It gets no terminal and the short
 * environment of a server, and whatever it has started ends with it.
 * @example await runProgram(["git", "status"], { cwd: ctx.cwd, signal: ctx.signal })
 */
export async function runProgram(
  command: string[] | string,
  { cwd, input, signal }: ProgramOptions,
): Promise<ProgramOutcome> {
  signal.throwIfAborted();
  const isLine = typeof command === "string";
  const shell = IS_WINDOWS ? ["cmd.exe", "/d", "/s", "/c", `"${command}"`] : ["/bin/sh", "-c", String(command)];
  const marker = crypto.randomUUID();
  const child = Bun.spawn(isLine ? shell : command, {
    cwd,
    env: shortEnvironment({ [MARKER]: marker }),
    stdio: [input === undefined ? "ignore" : new Blob([input]), "pipe", "pipe"],
    windowsVerbatimArguments: isLine,
    ...APART,
  });
  const tree = processTreeOf(child.pid, `${MARKER}=${marker}`);
  const { stdout: out } = child;
  const full = new AbortController();
  let [output, stdout, stderr] = ["", "", ""];
  async function collect(stream: typeof child.stdout): Promise<void> {
    for await (const text of stream.pipeThrough(new TextDecoderStream())) {
      if (output.length > MOST_CHARACTERS) return full.abort();
      output += text;
      if (stream === out) stdout += text;
      else stderr += text;
    }
  }
  const collected = Promise.all([collect(out), collect(child.stderr)]);
  const exitCode = await untilAborted(child.exited, AbortSignal.any([signal, full.signal])).catch(() => undefined);
  tree.signal(0);
  tree.kill();
  await within(LAST_OUTPUT_MS, collected);
  return { output, stdout, stderr, exitCode, isCut: full.signal.aborted };
}
