import { parse } from "shell-quote";
import { type Context, checkOptions, type Plugin, runProgram, type ToolResult } from "#plugin-api";

export interface ShellOptions {
  /** Programs that run unasked, each with any words that must follow it, such as "ls" or "git status". */
  allow?: string[];
  /** Seconds for one command. Default 60. */
  timeout?: number;
}

const NAME = "shell";
const DEFAULT_SECONDS = 60;
const CONCERN = "A person approves each shell command, unless a rule of the shell plugin names its program.";
/** A shell gives these a meaning that the parser does not report. */
const EXPANDS = /[$`~{}[\]\p{Cc}]/u;

/** The words of a command that means the same with no shell: no pipe, redirection, variable or pattern. */
function plainWords(command: string): string[] | undefined {
  const hasOpenQuote = /["']/.test(command.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, ""));
  const words = hasOpenQuote || EXPANDS.test(command) ? [] : parse(command);
  return words.length > 0 && words.every((word) => typeof word === "string") ? words : undefined;
}

function toRule(text: unknown): string[] {
  const words = typeof text === "string" && plainWords(text);
  if (words) return words;
  throw new Error(
    `shell(): a rule names a program, as "ls" or "git status" does, and ${JSON.stringify(text)} does not.`,
  );
}

/**
 * Lets the model propose shell commands. `--yes`, `--allow` and "always" cover none of them.
 * @example shell({ allow: ["ls", "git status"], timeout: 30 })
 */
export function shell(options: ShellOptions = {}): Plugin {
  checkOptions(NAME, options, { allow: "list", timeout: "number" });
  const { allow = [], timeout = DEFAULT_SECONDS } = options;
  if (!(timeout > 0 && Number.isFinite(timeout)))
    throw new Error("shell(): the timeout is a number of seconds above 0.");
  const rules = allow.map(toRule);

  function allowedWords(command: string): string[] | undefined {
    const words = plainWords(command.trim());
    return rules.some((rule) => rule.every((word, at) => word === words?.[at])) ? words : undefined;
  }

  async function run({ command }: { command: string }, { cwd, signal }: Context): Promise<ToolResult> {
    const limit = AbortSignal.any([signal, AbortSignal.timeout(timeout * 1000)]);
    const { output, exitCode, isCut } = await runProgram(allowedWords(command) ?? command, { cwd, signal: limit });
    if (exitCode === 0 && !isCut) return { text: output || "It succeeded, with no output." };
    const ended = isCut ? "It wrote too much, and was ended." : `It was ended after ${timeout} s.`;
    const ending = exitCode === undefined || isCut ? ended : `It failed with the exit code ${exitCode}.`;
    return { text: `${ending}\n${output}`.trimEnd(), isError: true };
  }

  return {
    name: NAME,
    tools: [
      {
        name: "run_command",
        description: `Run a shell command in the working folder, to inspect or change the computer and its files.${allow.length > 0 ? ` Prefer one of these, with no pipe: ${allow.join(", ")}.` : ""}`,
        inputSchema: {
          type: "object",
          properties: { command: { type: "string", minLength: 1, description: "One command line" } },
          required: ["command"],
        },
        // No hints: a command may as well look as change, so a question can use it too.
        run,
      },
    ],
    predictApproval: ({ server }) => (server === NAME ? "ask" : undefined),
    approveToolCall({ server, arguments: args }) {
      if (server === NAME) return allowedWords(String(args.command)) ? "allow" : { ask: CONCERN };
    },
  };
}
