import type { Subprocess } from "bun";
import { within } from "../base/abort.ts";
import { shortEnvironment } from "../system/environment.ts";
import { kindOfPath, systemReason } from "../system/files.ts";
import { APART, type ProcessTree, processTreeOf } from "../system/platform.ts";

export interface Launch {
  command: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
}

/** Set in a server's environment, so that a descendant that left the process group can still be found. */
const MARKER = "AGENT_SERVER_ID";
const STDERR_KEPT_CHARACTERS = 8000;
const STDERR_SHOWN_LINES = 8;
const GRACE_MS = 400;
const POLL_MS = 10;

const INSTALL_HINTS: Record<string, string> = {
  npx: "It comes with Node.js.",
  uvx: "It comes with uv.",
  bunx: "It comes with Bun.",
};

/** A server's program, in a process group of its own so that a terminal's Ctrl-C is ours to pass on. */
export class ServerProcess {
  readonly stdout: ReadableStream<Uint8Array<ArrayBuffer>>;
  /** Settles with how it ended, once its last words on stderr are in. */
  readonly ended: Promise<string>;
  readonly #child: Subprocess<"pipe", "pipe", "pipe">;
  readonly #tree: ProcessTree;
  #stderr = "";
  #stopping?: Promise<void>;

  constructor({ command, args = [], env, cwd }: Launch) {
    // A missing folder would be reported as a missing command.
    if (cwd && kindOfPath(cwd) !== "folder") throw new Error(`its cwd, ${cwd}, is not a folder.`);
    const marker = crypto.randomUUID();
    try {
      // On Windows this finds `npx.cmd`, and refuses an argument that cmd.exe would take for syntax.
      this.#child = Bun.spawn([command, ...args], {
        cwd,
        env: { ...shortEnvironment(env), [MARKER]: marker },
        stdio: ["pipe", "pipe", "pipe"],
        ...APART,
      });
    } catch (error) {
      if ((error as { code?: string }).code !== "ENOENT")
        throw new Error(`cannot run ${command}: ${systemReason(error)}.`);
      const hint = INSTALL_HINTS[command] ?? "Install it, or give its full path.";
      throw new Error(`the command "${command}" was not found. ${hint}`);
    }
    this.#tree = processTreeOf(this.#child.pid, `${MARKER}=${marker}`);
    this.stdout = this.#child.stdout;
    const drained = this.#drainStderr();
    this.ended = this.#child.exited.then(async (code) => {
      // A child of the server may hold the pipe open for ever.
      await within(50, drained);
      return this.#child.signalCode ? `was ended by ${this.#child.signalCode}` : `exited with code ${code}`;
    });
  }

  get stderrTail(): string[] {
    return this.#stderr
      .split(/\r?\n/)
      .filter((line) => line.trim())
      .slice(-STDERR_SHOWN_LINES);
  }

  async write(text: string): Promise<void> {
    if (this.#child.exitCode !== null || this.#child.signalCode) throw new Error("The process has ended.");
    await Promise.all([this.#child.stdin.write(text), this.#child.stdin.flush()]);
  }

  /** Ends stdin, then sends SIGTERM, then SIGKILL, with a short wait between them. */
  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async #stop(): Promise<void> {
    // Looks first: once a launcher has exited, its children are harder to find.
    this.#tree.signal(0);
    Promise.try(() => this.#child.stdin.end()).catch(() => {});
    await within(GRACE_MS, this.#child.exited);
    if (this.#tree.signal("SIGTERM")) {
      for (let waited = 0; waited < GRACE_MS && this.#tree.signal(0); waited += POLL_MS) await Bun.sleep(POLL_MS);
    }
    this.#tree.kill();
  }

  async #drainStderr(): Promise<void> {
    for await (const text of this.#child.stderr.pipeThrough(new TextDecoderStream())) {
      this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT_CHARACTERS);
    }
  }
}
