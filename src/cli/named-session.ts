import { SessionFile } from "../agent/sessions/store.ts";
import { AgentError } from "../base/errors.ts";
import type { CommandLine } from "./command-line.ts";

/** The session that `--session` or `--continue` names. */
export function namedSession(line: CommandLine): SessionFile | undefined {
  const name = line.text("session");
  if (name !== undefined) return new SessionFile(name);
  const [latest] = line.has("continue") ? SessionFile.all() : [];
  if (line.has("continue") && !latest)
    throw new AgentError("usage", "There is no session to continue. Start one with --session NAME.");
  return latest;
}
