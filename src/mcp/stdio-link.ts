import { messageOf } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import { explainRevision, type Link, mayNeedNewest, type ProcessOutput } from "./link.ts";
import { sdkFor } from "./sdk/index.ts";
import { type Launch, ServerProcess } from "./server-process.ts";
import { Session, type SessionHooks } from "./session.ts";
import { NobodyReads, StdioTransport } from "./stdio-transport.ts";

const SQLITE_ADVICE =
  'That server needs an older mcp package. Run it as: uvx --with "mcp<2" mcp-server-sqlite --db-path FILE';

export class StdioLink implements Link {
  #transport?: StdioTransport;
  #isModern = false;
  #isClosed = false;

  constructor(private readonly launch: Launch) {}

  async connect(hooks: SessionHooks): Promise<Session> {
    try {
      return await this.#open(hooks, this.#isModern);
    } catch (error) {
      if (this.#isModern || !mayNeedNewest(error)) throw error;
      await this.#transport?.close();
      if (this.#isClosed) throw error;
      return this.#open(hooks, true).catch(() => Promise.reject(error));
    }
  }

  async #open(hooks: SessionHooks, isModern: boolean): Promise<Session> {
    void this.#transport?.close();
    // The process starts first, and boots while the SDK loads.
    const transport = new StdioTransport(new ServerProcess(this.launch));
    this.#transport = transport;
    const { makePeer } = await sdkFor(isModern).client();
    const session = new Session(hooks, makePeer, isModern);
    transport.onDropped = (reason): void => session.failPending(reason);
    await session.open(transport);
    this.#isModern = isModern;
    return session;
  }

  async canResend(error: unknown): Promise<boolean> {
    return this.wasUnread(error);
  }

  wasUnread(error: unknown): boolean {
    return error instanceof NobodyReads;
  }

  get output(): ProcessOutput {
    return { noise: this.#transport?.noise, stderr: this.#transport?.process.stderrTail };
  }

  explain(error: unknown): string {
    const { noise, stderr = [] } = this.output;
    const ending = this.#transport?.ending;
    const lines = [explainRevision(error) ?? (ending ? `it ${ending}.` : messageOf(error))];
    if (noise) lines.push(`It wrote this to stdout, which is for MCP alone: ${noise}`);
    if (stderr.length > 0) lines.push("Its last lines on stderr:", ...stderr.map((line) => `  ${shorten(line, 300)}`));
    const { command, args = [] } = this.launch;
    if ([command, ...args].join().includes("mcp-server-sqlite") && stderr.join().includes("AttributeError"))
      lines.push(SQLITE_ADVICE);
    return lines.join("\n");
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#transport?.close();
  }
}
