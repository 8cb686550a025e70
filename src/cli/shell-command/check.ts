// Whether a command would start, told without running it.
import { basename } from "node:path";
import { parse } from "shell-quote";
import { shorten, visible } from "../../base/text.ts";
import { runProgram } from "../../system/program.ts";

/** A command follows these words. */
const LEADING =
  /^(if|then|elif|else|while|until|do|time|sudo|nohup|exec|command|env|xargs|not|and|or|begin|[!{]|\w+=.*)$/s;
/** What follows these, up to the next operator, is no command. */
const CLOSED = /^(for|case|select|function|fi|done|esac|end|switch|\}|-.*)$/s;

/** The words that stand where a program's name does. Where that is in doubt, none is given. */
export function programsIn(command: string): string[] {
  const lines = command
    .replaceAll("\\\n", " ")
    .replace(/<<[\s\S]*|\(\(.*?\)\)|\[\[.*?\]\]|=\(.*?\)|\$\{.*?\}|\\[()]|`.*?`/g, "$$_");
  const tokens =
    lines.split("\n").length > 1 && /['"]/.test(lines)
      ? parse(lines.replaceAll("\n", " ;\n"), () => "$")
      : lines.split("\n").flatMap((line) => [...parse(line, () => "$"), { op: ";" }]);
  const opAt = (at: number): string => Object(tokens[at]).op ?? "";
  const programs: string[] = [];
  const defined = new Set<string>();
  let isNext = true;
  for (const [at, token] of tokens.entries()) {
    if (typeof token !== "string") isNext = /^([|&;(]|&&|\|\||\|&|<\()$/.test(opAt(at));
    else if (/^(-exec|-execdir|\{)$/.test(token)) isNext = true;
    else if (isNext && !LEADING.test(token)) {
      isNext = false;
      if (opAt(at + 1) === "(") defined.add(token);
      if (!CLOSED.test(token) && /^[\w.+-]+$/.test(token) && !/^[()]$/.test(opAt(at + 1))) programs.push(token);
    }
  }
  return [...new Set(programs)].filter((name) => !defined.has(name));
}

/** Gives what is wrong with it, if anything is. */
export async function faultOf(command: string, shell: string, signal: AbortSignal): Promise<string | undefined> {
  if (!command.trim()) return "It is empty.";
  if (visible(command) !== command) return "It has control characters.";
  const parsed = await runProgram([shell, "-n", "-c", ` ${command}`], { signal });
  if (parsed.exitCode !== 0) return `It does not parse: ${shorten(parsed.output.trim(), 300)}`;
  const missing: string[] = [];
  for (const name of programsIn(command).filter((name) => !Bun.which(name))) {
    const asking = basename(shell) === "fish" ? ["type -q -- $argv[1]", name] : ['command -v -- "$1"', "sh", name];
    if ((await runProgram([shell, "-c", ...asking], { signal })).exitCode !== 0) missing.push(name);
  }
  return missing.length > 0 ? `This system has no program ${missing.join(", ")}.` : undefined;
}
