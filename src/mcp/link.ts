import type { Session } from "./session.ts";

/** A way to reach one server: a process or a URL. */
export interface Link {
  connect(): Promise<Session>;
  /** Words a failure as the end of a sentence that begins with the server's name. */
  explain(error: unknown): string;
  close(): Promise<void>;
}
