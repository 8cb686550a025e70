// Splits arguments as `parseArgs` does when it is not strict. Loading `node:util` would take a twentieth of a plain run.

interface Option {
  name: string;
  /** As it was typed, with its dashes. */
  rawName: string;
  value?: string;
  /** The value was part of the same argument. */
  inlineValue?: boolean;
}

export type Token =
  { kind: "positional"; value: string; index: number } | { kind: "option-terminator" } | ({ kind: "option" } & Option);

export interface Grammar {
  takesValue(name: string): boolean;
  nameOf(letter: string): string;
}

function optionsIn(arg: string, grammar: Grammar): Option[] {
  if (arg.startsWith("--")) {
    const end = arg.indexOf("=", 3);
    if (end < 0) return [{ name: arg.slice(2), rawName: arg }];
    return [{ name: arg.slice(2, end), rawName: arg.slice(0, end), value: arg.slice(end + 1), inlineValue: true }];
  }
  const letters = [...arg.slice(1)];
  const options: Option[] = [];
  for (const [at, letter] of letters.entries()) {
    const option = { name: grammar.nameOf(letter), rawName: `-${letter}` };
    const value = grammar.takesValue(option.name) && letters.slice(at + 1).join("");
    if (value) return [...options, { ...option, value, inlineValue: true }];
    options.push(option);
  }
  return options;
}

export function tokenize(args: string[], grammar: Grammar): Token[] {
  const tokens: Token[] = [];
  let takesOptions = true;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (!takesOptions || arg === "-" || !arg.startsWith("-")) {
      tokens.push({ kind: "positional", value: arg, index });
    } else if (arg === "--") {
      takesOptions = false;
      tokens.push({ kind: "option-terminator" });
    } else {
      for (const option of optionsIn(arg, grammar)) {
        if (!option.inlineValue && grammar.takesValue(option.name)) option.value = args[++index];
        tokens.push({ kind: "option", ...option });
      }
    }
  }
  return tokens;
}
