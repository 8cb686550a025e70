import { AgentError } from "../../base/errors.ts";
import type { CommandLine } from "../command-line.ts";
import { COMMANDS } from "../command-list.ts";
import { FLAGS, type Flag } from "../flags.ts";
import type { Shell } from "../shell.ts";

const flags = Object.entries<Flag>(FLAGS).map(([name, flag]) => ({
  ...flag,
  name,
  about: (flag.description ?? "").replace(/\. Default.*|[`'"[\]:$]/g, ""),
  choices: /^[a-z]+(\|[a-z]+)+$/.test(flag.valueHint ?? "")
    ? flag.valueHint?.replaceAll("|", " ")
    : flag.choices?.join(" "),
}));
const commands = Object.keys(COMMANDS).join(" ");

// Both give only letters, digits and dashes, so that a project's script cannot put a command into a completion.
const SCRIPT_NAMES = "agent script 2>/dev/null | cut -d ' ' -f 1";
const parametersOf = (script: string): string =>
  `agent script ${script} --help 2>/dev/null | grep -oE '^ +--[A-Za-z0-9_-]+' | tr -d ' '`;

const SCRIPTS: Record<string, () => string> = {
  bash: () => `_agent() {
  local word=\${COMP_WORDS[COMP_CWORD]} words=
  case \${COMP_WORDS[COMP_CWORD-1]} in
${flags.flatMap(({ name, choices }) => (choices ? `    --${name}) words="${choices}" ;;` : [])).join("\n")}
  esac
  if [[ $word == -* ]]; then words="${flags.map(({ name }) => `--${name}`).join(" ")}"
    [[ \${COMP_WORDS[1]} == script ]] && ((COMP_CWORD > 2)) && words+=" $(${parametersOf(`"\${COMP_WORDS[2]}"`)})"
  elif ((COMP_CWORD == 2)) && [[ \${COMP_WORDS[1]} == script ]]; then words=$(${SCRIPT_NAMES})
  elif ((COMP_CWORD == 1)); then words="${commands}"
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _agent agent`,

  zsh: () => `#compdef agent
_agent() {
  if [[ $words[2] == script ]]; then
    ((CURRENT == 3)) && compadd -- $(${SCRIPT_NAMES})
    ((CURRENT > 3)) && compadd -- $(${parametersOf('"$words[3]"')})
  fi
  _arguments \\
${flags.map(({ name, about, type, choices }) => `    '*--${name}[${about}]${type === "string" ? `:value:${choices ? `(${choices})` : "_files"}` : ""}' \\`).join("\n")}
    '1:command:(${commands})' '*:file:_files'
}
compdef _agent agent`,

  fish: () =>
    [
      `complete -c agent -f -n __fish_is_first_arg -a '${commands}'`,
      `complete -c agent -n '__fish_seen_subcommand_from script; and __fish_is_nth_token 2' -a "(${SCRIPT_NAMES})"`,
      `complete -c agent -n '__fish_seen_subcommand_from script; and not __fish_is_nth_token 2' -a "(${parametersOf("(commandline -opc)[3]")})"`,
      ...flags.map(({ name, alias, about, type, choices }) =>
        [
          `complete -c agent -l ${name}`,
          alias && `-s ${alias}`,
          choices ? `-x -a '${choices}'` : type === "string" && "-r",
          `-d '${about}'`,
        ]
          .filter(Boolean)
          .join(" "),
      ),
    ].join("\n"),
};

/** `agent completions bash|zsh|fish` */
export default async function completions({ words: [shell = ""] }: CommandLine, { stdout }: Shell): Promise<number> {
  if (!Object.hasOwn(SCRIPTS, shell))
    throw new AgentError("usage", 'Name bash, zsh or fish, as in: eval "$(agent completions bash)"');
  stdout.write(`${SCRIPTS[shell]?.()}\n`);
  return 0;
}
