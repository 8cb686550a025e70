import type { FlagName } from "./flags.ts";

export interface CommandInfo {
  /** What follows the name. */
  usage?: string;
  summary: string;
  /** The most words that may follow it. */
  words?: number;
  /** The flags that only this command takes. */
  ownFlags?: FlagName[];
  /** The others that its help shows. */
  flags?: FlagName[];
  examples?: string[];
}

const OF_SERVERS: FlagName[] = ["mcp", "server", "config", "json"];

export const COMMANDS = {
  chat: {
    usage: "[PROMPT]",
    summary: "Talk on the terminal",
    flags: ["model", "file", "dir", "mcp", "session", "continue"],
    examples: ["agent chat --dir .", 'cat notes.txt | agent chat "summarize"'],
  },
  script: {
    usage: "[NAME-OR-FILE] [--PARAMETER VALUE...]",
    summary: "Run a saved prompt, or list them",
    flags: ["model", "file", "each", "json"],
    examples: ["agent script", "agent script commit-message --help", "git diff --staged | agent script commit-message"],
  },
  serve: {
    summary: "Answer other programs, as an MCP server or in JSON lines",
    words: 0,
    flags: ["json", "model", "dir", "mcp", "allow", "no-ask", "jobs", "timeout"],
    examples: ["agent serve --dir ~/notes", `echo '{"id":1,"prompt":"hi"}' | agent serve --json`],
  },
  init: { summary: "Write a config for this folder", words: 0, flags: ["model", "host"] },
  config: { summary: "Show the merged config and where each part came from", words: 0, flags: ["config", "json"] },
  trust: { usage: "[FOLDER-OR-FILE]", summary: "Trust this project's config and scripts as they stand", words: 1 },
  doctor: { summary: "Find out what is wrong", words: 0, flags: ["model", "host", ...OF_SERVERS] },
  models: { summary: "List the server's models, and what each can do", words: 0, flags: ["host", "json"] },
  mcp: {
    usage: "add NAME (-- COMMAND... | URL | JSON) | list | remove NAME | approvals | revoke GLOB",
    summary: "Add, list or remove servers, and see or take back lasting approvals",
    ownFlags: ["project", "env", "header"],
    flags: ["config", "json"],
    examples: [
      "agent mcp add time -- uvx mcp-server-time",
      "agent mcp add wiki https://wiki.example/mcp",
      "agent mcp add < copied-from-its-readme.json",
      "agent mcp revoke 'redis/*'",
    ],
  },
  tools: {
    summary: "List the tools, their arguments and their cost",
    words: 0,
    flags: ["dir", ...OF_SERVERS],
    examples: ['agent tools --mcp "uvx mcp-server-time"'],
  },
  call: {
    usage: "TOOL [JSON | key=value...]",
    summary: "Call one tool, with no model",
    flags: ["dir", "yes", ...OF_SERVERS],
    examples: ["agent call --dir . read_file path=notes.txt"],
  },
  resources: { usage: "[URI]", summary: "List the servers' resources, or print one", words: 1, flags: OF_SERVERS },
  prompts: { usage: "[NAME key=value...]", summary: "List the servers' prompts, or print one", flags: OF_SERVERS },
  login: { usage: "SERVER", summary: "Log in to a remote server", words: 1, flags: ["config"] },
  logout: { usage: "SERVER", summary: "Forget a remote server's login", words: 1, flags: ["config"] },
  sessions: {
    usage: "[show NAME | remove NAME...]",
    summary: "List, show or remove stored conversations",
    flags: ["json"],
  },
  undo: {
    usage: "[ID]",
    summary: "Take back what the latest run did to files",
    words: 1,
    ownFlags: ["list"],
    flags: ["yes", "dry-run", "json"],
    examples: ["agent undo", "agent undo --dry-run", "agent undo --list"],
  },
  replay: {
    usage: "FILE",
    summary: "Run a recording again, with no model and no server",
    words: 1,
    ownFlags: ["show", "check"],
    flags: ["plugin", "json"],
    examples: ['agent --record run.jsonl "hi" && agent replay run.jsonl --show'],
  },
  plugins: {
    usage: "add [SPEC] | list | update [NAME] | remove NAME | new NAME | test [FILE...] | pack",
    summary: "Install plugins, see their order, or write one",
    ownFlags: ["project"],
    flags: ["yes", "dry-run", "json"],
    examples: [
      "agent plugins add https://git.example/team/guard.git",
      "agent plugins add ./guard-1.0.0.tgz --project",
      "agent plugins list",
      "agent plugins new guard",
    ],
  },
  completions: {
    usage: "bash|zsh|fish",
    summary: "Print a shell's completions",
    words: 1,
    examples: ['eval "$(agent completions bash)"', "agent completions fish | source"],
  },
  help: { usage: "[COMMAND]", summary: "Show this help", words: 1 },
} satisfies Record<string, CommandInfo>;

export type CommandName = keyof typeof COMMANDS;

export const isCommand = (word: string): word is CommandName => Object.hasOwn(COMMANDS, word);
