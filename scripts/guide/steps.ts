// The commands of docs/guide.md, and how to run one as its reader would.
import { join } from "node:path";

export const GUIDE = join(import.meta.dir, "../../docs/guide.md");
export const GUIDE_FILES = join(import.meta.dir, "../../examples/guide");
/** What the real model replied to each command. */
export const GUIDE_REPLIES = join(import.meta.dir, "../../test/package/guide-replies.json");
/** Stands for the folder that the commands ran in. */
export const SHOWN_FOLDER = "/srv/guide";

/** A command, and its output up to the next one or the end of the block. */
export const STEP = /^\$ (.+)\n((?:(?!\$ |```\n).*\n)*)/gm;
const DEADLINE_MS = 600_000;

export interface Step {
  command: string;
  output: string;
}

export const stepsIn = (guide: string): Step[] =>
  [...guide.matchAll(STEP)].map(([, command = "", output = ""]) => ({ command, output }));

/** Gives both streams and the questions, as a terminal shows them. Each question is answered with yes. */
export async function runStep(command: string, cwd: string, env: Record<string, string | undefined>): Promise<string> {
  const decoder = new TextDecoder();
  const closed = Promise.withResolvers<void>();
  let screen = "";
  // Through a pipe, so that there is no status line and no wrapping.
  const child = Bun.spawn(["bash", "-o", "pipefail", "-c", `{ ${command}; } 2>&1 | cat`], {
    cwd,
    env,
    timeout: DEADLINE_MS,
    terminal: {
      data(terminal, bytes) {
        screen += decoder.decode(bytes, { stream: true });
        if (/\(yes \/ no.*\) $/.test(screen)) terminal.write("yes\n");
      },
      exit: () => closed.resolve(),
    },
  });
  const [code] = await Promise.all([child.exited, closed.promise]);
  child.terminal?.close();
  if (code !== 0) throw new Error(`This ended with ${code}: ${command}\n${screen}`);
  // These lines come only when a model is slow.
  return Bun.stripANSI(screen)
    .replaceAll("\r\n", "\n")
    .replace(/^\[(wait|progress)\].*\n/gm, "")
    .replace(/[^\n]$/, "$&\n")
    .replaceAll(cwd, SHOWN_FOLDER);
}
