import { AgentError } from "../base/errors.ts";
import { suggestion } from "../base/text.ts";
import { MCPHOST_REFUSED, MCPHOST_RENAMED, MCPHOST_UNUSED, refusalOf } from "../config/mcphost-settings.ts";
import type { ScriptFile } from "../config/scripts/find.ts";
import type { Script } from "../config/scripts/script.ts";
import type { Command } from "../core/command.ts";
import { THINK_LEVELS } from "../core/model.ts";
import { kindOfPath } from "../system/files.ts";
import { COMMANDS, type CommandInfo, isCommand } from "./command-list.ts";
import { FLAGS, type Flag, type FlagName } from "./flags.ts";
import { tokenize } from "./tokenize.ts";

/** Closed, so that no later command turns somebody's prompt into something else. */
export const COMMAND_WORDS = Object.keys(COMMANDS);

/** A script's parameter cannot have such a name. */
export const isFlagName = (name: string): boolean =>
  [FLAGS, MCPHOST_RENAMED, MCPHOST_UNUSED].some((names) => Object.hasOwn(names, name)) ||
  [...MCPHOST_REFUSED, "no-exit"].includes(name);

const nameOf = (letter: string): string =>
  Object.keys(FLAGS).find((name) => FLAGS[name as FlagName].alias === letter) ?? letter;

/** The words at the start that name files. A plain word such as `test` may instead begin an unquoted prompt. */
function leadingPaths(words: string[]): string[] {
  const other = words.findIndex((word) => !kindOfPath(word));
  const paths = other < 0 ? words : words.slice(0, other);
  if (/\s/.test(words[other] ?? "")) return paths;
  return paths.slice(0, paths.findLastIndex((word) => /[./\\]/.test(word)) + 1);
}

/** Joins `--think high`, unless the word may open an unquoted prompt, as in `--think low carb recipes`. */
function withThinkLevel(args: string[]): string[] {
  const at = args.lastIndexOf("--think");
  const [level, ...rest] = args.slice(at + 1);
  const isOption = at >= 0 && !args.slice(0, at).includes("--");
  const opensPrompt = rest.length > 1 && rest.slice(0, 2).every((word) => /^[^-\s]\S*$/.test(word));
  return isOption && THINK_LEVELS.some((known) => known === level) && !opensPrompt
    ? args.toSpliced(at, 2, `--think=${level}`)
    : args;
}

/** citty describes the flags, but its parser keeps only the last of a repeated one and accepts unknown ones. */
export class CommandLine {
  readonly command?: string;
  words: string[] = [];
  /** The first thing wrong with it. The rest is still read, so that `--json` shapes the error. */
  fault?: AgentError;
  /** From `--args:NAME VALUE`, for a script. */
  readonly scriptArguments = new Map<string, string>();
  /** The flags that only mcphost has. */
  readonly mcphostFlags = new Map<string, string | undefined>();
  readonly #args: string[];
  #firstWordAt?: number;
  readonly #values = new Map<FlagName, string[]>();

  /** What was given for the parameters of a script of ours, or the flags of a plugin's command. */
  readonly parameterValues: Record<string, string> = {};

  /** A script's parameters are known only once it has been found, so its line is read a second time with `script`. */
  constructor(
    readonly argv: string[],
    readonly script?: { file: ScriptFile; definition?: Script },
    private readonly pluginCommand?: Command,
  ) {
    if (COMMAND_WORDS.includes(argv[0] ?? "")) this.command = argv[0];
    const args = withThinkLevel(argv.slice(this.command ? 1 : 0));
    this.#args = args;
    const followers: number[][] = [];
    let afterFile: number[] | undefined;
    for (const token of tokenize(args, { takesValue: (name) => this.#takesValue(name), nameOf })) {
      if (token.kind === "positional") {
        if (this.words.length === 0 && !afterFile && !args.slice(0, token.index).includes("--"))
          this.#firstWordAt = token.index;
        afterFile?.push(this.words.length);
        this.words.push(token.value);
        continue;
      }
      afterFile = token.kind === "option" && token.name === "file" ? [] : undefined;
      if (token.kind === "option") this.#take(token.name, token.rawName, token.value, token.inlineValue);
      if (afterFile) followers.push(afterFile);
    }
    if (!this.command || this.command === "chat" || script?.definition) this.#attachFollowers(followers);
  }

  get #parameters(): Script["parameters"] {
    return this.script?.definition?.parameters ?? this.pluginCommand?.flags ?? {};
  }

  #takesValue(name: string): boolean {
    if (Object.hasOwn(FLAGS, name)) return FLAGS[name as FlagName].type === "string";
    if (Object.hasOwn(this.#parameters, name)) return this.#parameters[name]?.type !== "boolean";
    return Object.hasOwn(MCPHOST_RENAMED, name) || MCPHOST_REFUSED.includes(name) || /^args:./.test(name);
  }

  /** An alias puts flags ahead of a command. Its word opens a prompt all the same if the command could not take the others. */
  withCommandFirst(): CommandLine {
    const [name = "", ...others] = this.words;
    if (this.command || this.#firstWordAt === undefined || this.has("prompt") || !isCommand(name)) return this;
    const { words = Infinity }: CommandInfo = COMMANDS[name];
    const fits = name === "help" ? others.every(isCommand) : others.length <= words;
    return fits ? new CommandLine([name, ...this.#args.toSpliced(this.#firstWordAt, 1)]) : this;
  }

  get given(): FlagName[] {
    return [...this.#values.keys()];
  }

  has(name: FlagName): boolean {
    return this.#values.has(name);
  }

  list(name: FlagName): string[] {
    return this.#values.get(name) ?? [];
  }

  text(name: FlagName): string | undefined {
    return this.list(name).at(-1);
  }

  /** The shell turns `-f notes/*.md` into one value and many words. `followers` has their places, for each `-f`. */
  #attachFollowers(followers: number[][]): void {
    const taken = new Set<number>();
    const files = this.list("file").flatMap((file, index) => {
      const places = followers[index] ?? [];
      const words = places.map((place) => this.words[place] ?? "");
      const paths = leadingPaths(words);
      for (const place of places.slice(0, paths.length)) taken.add(place);
      return [file, ...paths];
    });
    if (taken.size === 0) return;
    this.#values.set("file", files);
    this.words = this.words.filter((_word, place) => !taken.has(place));
  }

  #take(name: string, typed: string, value: string | undefined, isInline?: boolean): void {
    const flag: Flag | undefined = Object.hasOwn(FLAGS, name) ? FLAGS[name as FlagName] : undefined;
    // A prompt may be any text. After another flag, a flag means that the value was forgotten.
    const isForgotten = value === undefined || (!isInline && name !== "prompt" && /^--[a-z]/.test(value));
    if (Object.hasOwn(this.#parameters, name)) {
      if (isForgotten && this.#parameters[name]?.type !== "boolean") this.#refuse(`${typed} needs a value.`);
      if (isForgotten && value === "--json") this.#values.set("json", []);
      this.parameterValues[name] = value ?? "true";
    } else if (name.startsWith("args:") && this.script?.file.isMcphosts && value !== undefined) {
      this.scriptArguments.set(name.slice("args:".length), value);
    } else if (typed === "-s" || (!flag && MCPHOST_REFUSED.includes(name))) {
      this.#refuse(refusalOf(typed));
    } else if (Object.hasOwn(MCPHOST_RENAMED, name) || Object.hasOwn(MCPHOST_UNUSED, name) || name === "no-exit") {
      this.mcphostFlags.set(name, value);
    } else if (!flag) {
      const known = [...Object.keys(this.#parameters), ...Object.keys(FLAGS)].map((name) => `--${name}`);
      const nearest = typed.length > 2 ? suggestion(typed, known) : "";
      const command = this.script?.definition
        ? `agent script ${this.script.file.name}`
        : `agent ${this.pluginCommand?.name ?? ""}`.trim();
      this.#refuse(
        `Unknown flag ${typed}.${nearest} See ${command} --help; a prompt that starts with a dash goes after --.`,
      );
    } else if (flag.type === "string" && isForgotten) {
      this.#refuse(`${typed} needs a value: ${typed} ${flag.valueHint}`);
      if (value === "--json") this.#values.set("json", []);
    } else if (flag.type === "boolean" && value !== undefined && name !== "think") {
      this.#refuse(`${typed} takes no value.`);
    } else {
      const earlier = this.list(name as FlagName);
      // Moves it to the end, so that of --think and --no-think the later wins.
      this.#values.delete(name as FlagName);
      this.#values.set(name as FlagName, value === undefined ? [] : [...earlier, value]);
    }
  }

  #refuse(message: string): void {
    this.fault ??= new AgentError("usage", message);
  }
}
