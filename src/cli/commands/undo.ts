import { undoCommand } from "../../../plugins/undo/index.ts";
import type { CommandLine } from "../command-line.ts";
import { runFromLine } from "../plugin-command.ts";
import type { Shell } from "../shell.ts";

/** It reads no config, so that a broken one cannot stand in the way of an undo. */
export default (line: CommandLine, shell: Shell): Promise<number> =>
  runFromLine("undo", undoCommand, line.words, line, shell);
