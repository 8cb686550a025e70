import { messageOf } from "../core/errors.ts";
import { shorten } from "../core/text.ts";
import type { Link } from "./link.ts";
import { type Launch, ServerProcess } from "./server-process.ts";
import type { Session } from "./session.ts";
import { StdioTransport } from "./stdio-transport.ts";

export class StdioLink implements Link {
  #transport?: StdioTransport;

  constructor(private readonly launch: Launch) {}

  async connect(): Promise<Session> {
    // The process starts first, and boots while the SDK loads.
    this.#transport = new StdioTransport(new ServerProcess(this.launch));
    const session = new (await import("./session.ts")).Session();
    await session.open(this.#transport);
    return session;
  }

  explain(error: unknown): string {
    const { ending, noise, process } = this.#transport ?? {};
    const lines = [ending ? `it ${ending}.` : messageOf(error)];
    if (noise) lines.push(`It wrote this to stdout, which is for MCP alone: ${noise}`);
    const stderr = process?.stderrTail ?? [];
    if (stderr.length > 0) lines.push("Its last lines on stderr:", ...stderr.map((line) => `  ${shorten(line, 300)}`));
    return lines.join("\n");
  }

  async close(): Promise<void> {
    await this.#transport?.close();
  }
}
