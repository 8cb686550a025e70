import { fieldsIn, fillPrompt } from "../../agent/batch/template.ts";
import { AgentError } from "../../base/errors.ts";
import { suggestion, tellingDates } from "../../base/text.ts";
import { fileReadingOf } from "../../config/file-reading.ts";
import type { Config } from "../../config/schema.ts";
import { valuesOf } from "../../config/scripts/parameters.ts";
import type { Attachment, Input } from "../../core/messages.ts";
import type { Run } from "../../core/run.ts";
import { type FileReading, origins } from "../../input/file-reading.ts";
import { type Notice, SizeLimit } from "../../input/text.ts";
import type { McpServer } from "../../mcp/server.ts";
import { kindOfPath } from "../../system/files.ts";
import type { CommandLine } from "../command-line.ts";
import type { Log } from "../log.ts";
import { readStdin, stdinIsFile, stdinIsGiven, stdinIsTerminal } from "./stdin.ts";

const ARGUMENT = /^([\w.-]+)=(.*)$/s;

const isArgument = (line: CommandLine, word: string): boolean => line.has("use-prompt") && ARGUMENT.test(word);

export function keyValues(words: string[]): Record<string, string> {
  const stray = words.find((word) => !ARGUMENT.test(word));
  const advice = "A prompt that starts with a command's name goes after -p.";
  if (stray !== undefined)
    throw new AgentError("usage", `An argument is written key=value, and "${stray}" is not. ${advice}`);
  return Object.fromEntries(words.map((word) => word.split(ARGUMENT).slice(1, 3)));
}

/** The `key=value` words that go with `--use-prompt`. */
const promptArguments = (line: CommandLine): Record<string, string> =>
  keyValues(line.words.filter((word) => isArgument(line, word)));

export const scriptValues = ({ script, parameterValues }: CommandLine): Record<string, string> =>
  valuesOf(script?.definition?.parameters ?? {}, parameterValues, "--");

function scriptPrompt(line: CommandLine, { prompt = "", each }: Config): string {
  if (!line.script?.definition || line.script.definition.isSkill || each) return prompt;
  const values = scriptValues(line);
  const [open] = fieldsIn(prompt, values);
  if (open === undefined) return fillPrompt(prompt, values);
  const advice = `${suggestion(open, Object.keys(values))} A record's field needs --each.`;
  throw new AgentError("usage", `${line.script.file.path}: {{${open}}} is none of its parameters.${advice}`);
}

/** For a batch it is the template. */
export function promptOf(line: CommandLine, config: Config): string {
  const words = line.words.filter((word) => !isArgument(line, word));
  if (!line.script) return ([...line.list("prompt"), ...words].join(" ") || config.prompt || "").trim();
  // A script's first word is its name, and any others add to its prompt.
  const { definition } = line.script;
  if (!definition) return [config.prompt, ...words.slice(1)].join(" ").trim();
  const added = [...line.list("prompt"), ...words.slice(1)].join(" ");
  return `${scriptPrompt(line, { ...config, prompt: definition.prompt })}\n\n${added}`.trim();
}

const needsServers = (line: CommandLine): boolean => line.has("resource") || line.has("use-prompt");

/** Whether there is anything to answer, stdin aside. */
export const hasInput = (line: CommandLine, config: Config): boolean =>
  promptOf(line, config) !== "" || line.has("file") || needsServers(line);

export async function addServerInput(line: CommandLine, servers: McpServer[], input: Input): Promise<Input> {
  if (!needsServers(line)) return input;
  return (await import("./from-servers.ts")).withServerInput(line, servers, input, promptArguments(line));
}

export async function readFiles(line: CommandLine, reading: FileReading): Promise<Attachment[]> {
  const files: [path: string, parts: Attachment[]][] = [];
  for (const path of line.list("file"))
    if (kindOfPath(path) === "folder")
      for (const file of await (await import("./folder.ts")).readFolder(path, reading)) files.push(file);
    else files.push([path, await (await import("../../input/files.ts")).readPath(path, reading)]);
  const dates = tellingDates(files.map(([path]) => (kindOfPath(path) === "file" ? Bun.file(path).lastModified : NaN)));
  for (const [at, [, parts]] of files.entries()) for (const part of dates[at] ? parts : []) part.date = dates[at];
  return files.flatMap(([, parts]) => parts);
}

const KINDS_IN_0_3_0 = ["mbox", "eml", "pdf", "docx", "xlsx", "zip"];

/** The files of `-f` as each earlier release had them. Nothing of it is sent or told. */
export async function* filesInEarlierReleases(
  line: CommandLine,
  files: Attachment[],
  given: FileReading,
): AsyncGenerator<Attachment[]> {
  if (!line.list("file").some((path) => kindOfPath(path) === "folder")) return;
  const { readFolderAsIn } = await import("./folder.ts");
  for (const release of ["0.3.0", "0.2.0"] as const) {
    const reading = {
      ...given,
      limit: new SizeLimit(given.limit.given),
      notice() {},
      commands: release === "0.2.0" ? {} : given.commands,
      converters: given.converters.filter(({ name }) => KINDS_IN_0_3_0.includes(name)),
    };
    const lists = line
      .list("file")
      .map((path) =>
        kindOfPath(path) === "folder"
          ? readFolderAsIn(release, path, reading)
          : files.filter((file) => (origins.get(file)?.name ?? file.name) === path),
      );
    // What that release could not have read, it has not stored.
    yield (await Promise.all(lists).catch(() => [])).flat();
  }
}

/** `xargs agent "summarize"` appends names, and the model would see only those. */
function warnOfFileNames(line: CommandLine, notice: Notice): void {
  const extra = line.words.slice(line.has("prompt") ? 0 : 1);
  const isFile = (word: string): boolean => kindOfPath(word) === "file";
  // A pattern after a flag that takes one value leaves its other names before a quoted prompt.
  const before = /\s/.test(line.words.at(-1) ?? "") ? line.words.slice(0, -1) : [];
  if (!(extra.length > 0 && extra.every(isFile)) && !(before.length > 0 && before.every(kindOfPath))) return;
  const advice = "To send their contents, use -f FILE, or pipe the names into --each --input files.";
  notice("shell_slip", `The prompt holds file names, and the model gets only the names. ${advice}`);
}

/** The prompt, the files and stdin. Gives nothing when `-r` says not to run. */
export async function gatherInput(
  line: CommandLine,
  config: Config,
  log: Log,
  { notice, signal }: Pick<Run, "notice" | "signal">,
): Promise<Input | undefined> {
  const prompt = promptOf(line, config);
  const reading = fileReadingOf(config, { notice, signal }, prompt);
  const files = await readFiles(line, reading);
  const readsStdin = !line.has("no-stdin") && !stdinIsTerminal();
  const piped = readsStdin ? await readStdin(log, reading) : [];
  if (readsStdin && piped.length === 0 && config.noRunIfEmpty) return undefined;
  const attachments = [...files, ...piped];

  const isBlank = attachments.every(({ text, images }) => !text.trim() && !images);
  if (!prompt && isBlank && !needsServers(line))
    throw new AgentError("usage", 'There is no prompt and no input. Try: cat notes.txt | agent "summarize"');
  warnOfFileNames(line, notice);
  if (attachments.length > 0 || needsServers(line) || !readsStdin) return { prompt, attachments };
  // Most programs give a child an empty pipe. It counts as input only where a grammar would force a verdict out of nothing.
  const isTold = !!(config.schema || config.choice) || stdinIsFile();
  if (isTold || stdinIsGiven())
    notice(
      "input_empty",
      `Stdin is empty${isTold ? ", and the model is told so" : ""}. With -r nothing would run; -n leaves stdin alone.`,
    );
  return { prompt, attachments: isTold ? [{ name: "stdin", text: "" }] : [] };
}
