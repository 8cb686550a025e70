import { promptOf, SessionFile } from "../../agent/sessions/store.ts";
import { AgentError } from "../../base/errors.ts";
import { counted, shorten } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import type { CommandLine } from "../command-line.ts";
import { describeMessages, print } from "../render/listings.ts";
import type { Shell } from "../shell.ts";

function summarize(session: SessionFile): { name: string; turns: number; time?: string; first: string } {
  const { turns } = session.read();
  const first = promptOf(turns[0]);
  return { name: session.name, turns: turns.length, time: turns.at(-1)?.time, first: shorten(first, 50) };
}

/** `agent sessions [show NAME | remove NAME...]` */
export default async function sessions(line: CommandLine, shell: Shell): Promise<number> {
  const [action = "list", ...names] = line.words;
  if (action === "list" && names.length === 0) {
    const all = SessionFile.all().map(summarize);
    const rows = all.map(
      ({ name, turns, time, first }) => `${name}  ${time?.slice(0, 10) ?? ""}  ${counted(turns, "turn")}  ${first}`,
    );
    print(shell, line, all, rows.join("\n"), "There are no sessions. A chat or --session NAME starts one.");
  } else if (action === "show" && names[0] && names.length === 1) {
    const messages: Message[] = SessionFile.existing(names[0])
      .read()
      .turns.flatMap((turn) => turn.messages);
    print(shell, line, messages, describeMessages(messages), "It is empty.");
  } else if ((action === "remove" || action === "rm") && names.length > 0) {
    for (const session of names.map(SessionFile.existing)) session.remove();
  } else {
    throw new AgentError(
      "usage",
      "Use agent sessions, agent sessions show NAME or agent sessions remove NAME. A prompt that starts with that word goes after -p.",
    );
  }
  return 0;
}
