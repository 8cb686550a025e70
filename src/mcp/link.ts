import { MAX_JSON_DEPTH } from "../base/json.ts";
import type { Session, SessionHooks } from "./session.ts";

export const MAX_MESSAGE_MIB = 64;

/** The server answered, but with more than can be taken. It is still there, and may be asked for less. */
export class ReplyDropped extends Error {}

export const messageTooLarge = (): Error =>
  new ReplyDropped(`it sent a message of over ${MAX_MESSAGE_MIB} MiB, which was dropped.`);

export const messageTooDeep = (): Error =>
  new ReplyDropped(`it sent a message nested over ${MAX_JSON_DEPTH} levels deep, which was dropped.`);

/** What a server's process wrote besides MCP. */
export interface ProcessOutput {
  noise?: string;
  stderr?: string[];
}

/** A way to reach one server: a process or a URL. */
export interface Link {
  readonly output?: ProcessOutput;
  /** Each call starts afresh, and ends what the last one began. */
  connect(hooks: SessionHooks): Promise<Session>;
  /** Whether the server turned a request away unread, so that it is safe to send again on a new session. */
  canResend(error: unknown): Promise<boolean>;
  /** Whether a request that failed in this way cannot have been acted on. */
  wasUnread(error: unknown): boolean;
  /** Words a failure as the end of a sentence that begins with the server's name. */
  explain(error: unknown): string;
  close(): Promise<void>;
}

export const NEWEST_REVISION = "2026-07-28";

export function refusesRevision(error: unknown): boolean {
  const { code, message = "" } = error as { code?: unknown; message?: string };
  return code === -32022 || /-32022|unsupported protocol version|protocol version is not supported/i.test(message);
}

/** A server of the newest revision need not know `initialize` at all, so any error in reply to that may be a refusal. */
export const mayNeedNewest = (error: unknown): boolean =>
  refusesRevision(error) || [-32600, -32601, -32602, 400, 404].includes((error as { code: number }).code);

export const explainRevision = (error: unknown): string | undefined =>
  refusesRevision(error)
    ? `it needs a newer revision of MCP than agent speaks (${NEWEST_REVISION}). Use an older release of that server.`
    : undefined;
