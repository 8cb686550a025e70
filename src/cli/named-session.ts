import type { Host } from "../agent/host.ts";
import { LastRun } from "../agent/sessions/last-run.ts";
import { promptOf, SessionFile, type Turn } from "../agent/sessions/store.ts";
import { AgentError } from "../base/errors.ts";
import { oneLine, shorten } from "../base/text.ts";
import type { CommandLine } from "./command-line.ts";

const lastTurnOf = (session: SessionFile): Turn | undefined => session.read().turns.at(-1);

/** Releases up to 0.2.0 noted no folder, so such a session is the last resort anywhere. */
function latestHere(isKept: boolean): SessionFile {
  const last = new LastRun({ goesOn: true, isKept });
  const sessions = SessionFile.all();
  const here = sessions.find((session) => lastTurnOf(session)?.cwd === process.cwd());
  const timeOf = (session?: SessionFile): string => (session && lastTurnOf(session)?.time) || "";
  const latest = timeOf(last) > timeOf(here) ? last : (here ?? sessions.find((session) => !lastTurnOf(session)?.cwd));
  if (latest) return latest;
  const advice = sessions[0]
    ? `For the latest of another folder: --session ${sessions[0].name}`
    : "Start one with --session NAME.";
  throw new AgentError(
    "usage",
    `There is no session to continue in this folder, and no run at a terminal from the last day. ${advice}`,
  );
}

/** A piped run is not kept, so the last run may be an older one than the user has in mind. */
function nameOf(session: SessionFile): string {
  if (!(session instanceof LastRun)) return `the session ${session.name}.`;
  const turn = lastTurnOf(session);
  return `the last run at a terminal, from ${new Date(turn?.time ?? "").toTimeString().slice(0, 5)}: "${shorten(oneLine(promptOf(turn)), 60)}"`;
}

/** The conversation that `--session` or `--continue` names. It keeps its model, so call this before the host starts. */
export function namedSession(line: CommandLine, host: Host, isKept: boolean): SessionFile | undefined {
  const name = line.text("session");
  if (name === undefined && !line.has("continue")) return undefined;
  const session = name === undefined ? latestHere(isKept) : new SessionFile(name);
  const isModelNamed = name === undefined ? line.has("model") : host.config.model !== undefined;
  if (!isModelNamed) host.config.model = lastTurnOf(session)?.model ?? host.config.model;
  if (name === undefined) host.notice("continued", `Going on with ${nameOf(session)}`);
  return session;
}
