import { untilAborted } from "../base/abort.ts";
import type { Address } from "./http-link.ts";
import type { Link, ProcessOutput } from "./link.ts";
import type { Login } from "./oauth/redirect.ts";
import type { Launch } from "./server-process.ts";
import type { Session, SessionHooks } from "./session.ts";
import { StdioLink } from "./stdio-link.ts";

const MAX_RESENDS = 2;

/** Keeps a session with one server, and makes a new one when that has ended. */
export class Connection {
  #link?: Link;
  #opening?: Promise<Session>;
  readonly #failedOpenings = new WeakSet<object>();

  constructor(
    private readonly target: Launch | Address,
    private readonly hooks: SessionHooks & { lifetime: AbortSignal; login?: Login },
  ) {}

  /** Work that reached the server is never repeated here, since it may have written. */
  async use<T>(signal: AbortSignal, work: (session: Session) => Promise<T>): Promise<T> {
    for (let resends = 0; ; resends++) {
      const session = await this.#session(signal).catch((error) => {
        if (error instanceof Object) this.#failedOpenings.add(error);
        throw error;
      });
      try {
        return await work(session);
      } catch (error) {
        const allowed = this.hooks.login ? MAX_RESENDS : 1;
        if (signal.aborted || resends >= allowed || !(await this.#link?.canResend(error))) throw error;
        session.isOpen = false;
      }
    }
  }

  get output(): ProcessOutput {
    return this.#link?.output ?? {};
  }

  wasUnread(error: unknown): boolean {
    return (error instanceof Object && this.#failedOpenings.has(error)) || this.#link?.wasUnread(error) === true;
  }

  explain(error: unknown): string {
    return this.#link?.explain(error) ?? String(error);
  }

  async close(): Promise<void> {
    await this.#link?.close();
  }

  async #session(signal: AbortSignal): Promise<Session> {
    const last = this.#opening;
    const session =
      last &&
      (await untilAborted(
        last.catch(() => undefined),
        signal,
      ));
    if (session?.isOpen) return session;
    // Calls that run together share one restart.
    if (this.#opening === last) {
      this.#opening = this.#open(signal);
      if (last) this.hooks.onToolsChanged();
    }
    return untilAborted(this.#opening as Promise<Session>, signal);
  }

  async #open(signal: AbortSignal): Promise<Session> {
    const { target, hooks } = this;
    this.#link ??=
      "url" in target
        ? new (await import("./http-link.ts")).HttpLink(hooks.name, target, hooks.login)
        : new StdioLink(target);
    hooks.lifetime.throwIfAborted();
    return untilAborted(this.#link.connect(hooks), signal);
  }
}
