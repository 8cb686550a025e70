import type { ArgDef } from "citty";
import { WAYS } from "../core/reader.ts";

export type Flag = ArgDef & {
  type: "string" | "boolean";
  alias?: string;
  /** How its value is read, if not as one text. */
  reads?: "number" | "list" | "words" | "globs";
  /** For completions, where there are too many for the hint. */
  choices?: readonly string[];
};

const toggle = (description: string, alias?: string): Flag => ({ type: "boolean", description, alias });
const text = (valueHint: string, description: string, alias?: string): Flag => ({
  type: "string",
  valueHint,
  description,
  alias,
});
const number = (...flag: Parameters<typeof text>): Flag => ({ ...text(...flag), reads: "number" });
const list = (...flag: Parameters<typeof text>): Flag => ({ ...text(...flag), reads: "list" });
const globs = (description: string): Flag => ({ ...text("GLOB", description), reads: "globs" });

/** In the order of the help. A flag whose camel-case name is a config key sets that key. */
export const FLAG_GROUPS = {
  "The ten that most people need": {
    model: text("NAME", "The model. Default: one that the server has", "m"),
    file: list("PATH", "Attach a file or a folder: text, PDF, Word, Excel, mail or an image", "f"),
    dir: list("DIR", "Offer read-only file tools, held inside DIR"),
    mcp: list("[NAME=]COMMAND-OR-URL", "Add an MCP server"),
    allow: globs("Run these tools without asking"),
    yes: toggle("Approve every call that is not denied", "y"),
    json: toggle("Print events as JSON lines"),
    schema: text(
      "FIELDS-OR-FILE",
      "The answer is JSON with these fields, as in 'id int, topic', or of this JSON Schema",
    ),
    choice: { ...text("A,B,C", "The answer is one of these words"), reads: "words" },
    each: toggle("One run for each record of stdin; {{field}} in the prompt takes a field"),
  },
  "Code and commands": {
    code: toggle("Print only the first code block"),
    shell: toggle("Write one shell command, and offer to run it"),
  },
  Input: {
    prompt: text("TEXT", "The prompt, even if it looks like a command or a flag", "p"),
    "system-prompt": text("TEXT-OR-FILE", "The system prompt"),
    "no-stdin": toggle("Leave stdin alone", "n"),
    "no-run-if-empty": toggle("Do nothing when stdin is empty", "r"),
    resource: list("URI", "Attach a server's resource"),
    "use-prompt": text("NAME", "Use a server's prompt; key=value words are its arguments"),
  },
  "Long input": {
    overflow: { ...text("WAY", `How long input is read: ${WAYS.join(", ")}. Default: auto`), choices: WAYS },
    "max-parts": number("N", "The most parts that long input is read in. Default: 20"),
    "max-input": text("SIZE", "Refuse more input than this. Default: 64MiB"),
    "dry-run": toggle("Print how the input would be read, and ask the model nothing"),
  },
  Batches: {
    filter: text("DESCRIPTION", "Print the records that fit, as grep would"),
    invert: toggle("Print the records that do not fit", "v"),
    group: text("QUESTION", "Sort the records into groups, and count them"),
    input: text("lines|jsonl|csv|files", "What a record is. Default: lines"),
    output: text("csv|jsonl", "Print each record with the answer's fields added"),
    examples: text("FILE", "Teach by the inputs and answers in this file of CSV or JSON lines"),
    null: toggle("Records end with NUL, as after find -print0", "0"),
    jobs: number("N", "Records or parts at a time. Default: 1, or 4 prompts for serve", "j"),
    out: text("FILE", "Keep a batch's results here, and resume from them"),
  },
  Tools: {
    write: toggle("Let the tools of --dir edit, create, move and delete, with approval"),
    server: list("NAME", "Start only this server"),
    lazy: toggle("Start a known server only for a call, and not to see what it holds"),
    tools: globs("Offer only these tools"),
    "no-tools": toggle("Offer no tools and start no server"),
    "require-tool": text("GLOB", "Fail unless such a call succeeded"),
    "tool-mode": text("auto|native|prompt|guided", "How tools reach the model"),
    plugin: list("NAME", "Load a plugin by its name, such as `shell`, or from a file or a folder"),
  },
  Guards: {
    deny: globs("Never run these tools"),
    "read-only": toggle("Offer and run only the tools that are known to read"),
    "no-ask": toggle("Act as if there were no terminal"),
    audit: text("FILE", "Append a JSON line before and after each call"),
  },
  "The model": {
    host: text("URL", "The server; an OpenAI-compatible one ends in /v1. Default: OLLAMA_HOST"),
    think: toggle("Let it think; low, medium, high or max may follow"),
    "no-think": toggle("Do not let it think"),
    "num-ctx": number("N", "The context in tokens. Default: 8192, or 16384 if the model can think"),
    temperature: number("X", "The sampling temperature"),
    seed: number("N", "The sampling seed"),
    "top-p": number("X", "Sample from this share of the probability"),
    "top-k": number("N", "Sample from this many tokens"),
    "stop-sequences": { ...text("A,B", "End a reply at any of these"), reads: "words" },
    "main-gpu": number("N", "The GPU that holds the model"),
  },
  Limits: {
    timeout: number("SECONDS", "Stop the run after this long"),
    "max-steps": number("N", "The most turns of the model; 0 is no limit. Default: 12"),
    "max-tokens": number("N", "The most tokens in one reply. Default: 8192"),
  },
  "Configs and sessions": {
    config: text("FILE", "Use this config in place of the project's", "c"),
    "no-config": toggle("Use no config file"),
    project: toggle("Change the project's setup, and not your own"),
    env: list("NAME=VALUE", "A variable for the server"),
    header: list("'NAME: VALUE'", "A header for the server"),
    session: text("NAME", "Go on with this conversation, and store the turn in it"),
    continue: toggle("Go on from the last run or session in this folder"),
  },
  "Seeing what happens": {
    quiet: toggle("Show only failures, cuts and denials", "q"),
    debug: toggle("Show the traffic with the model and the servers, and stack traces"),
    record: text("FILE", "Write all that is sent and said to FILE, for agent replay"),
    show: toggle("Print what was sent and said, step by step"),
    check: toggle("Fail where a request, a call or the answer differs"),
    list: toggle("List the runs in this folder that may have changed something"),
    help: toggle("Show this help", "h"),
    version: toggle("Show the version"),
  },
} satisfies Record<string, Record<string, Flag>>;

type KeysOfEach<Group> = Group extends unknown ? keyof Group : never;

export type FlagName = KeysOfEach<(typeof FLAG_GROUPS)[keyof typeof FLAG_GROUPS]>;

export const FLAGS: Record<FlagName, Flag> = Object.assign({}, ...Object.values(FLAG_GROUPS));
