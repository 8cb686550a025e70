// How severe an entry says that it is. Its other words only rank it.

export type Level = "fatal" | "error" | "warning" | "info" | "debug";

/** The worst first. `dire` and `suspect` are entries with no such level, whose words speak of a crash or a failure. */
export const SEVERITIES = ["fatal", "error", "dire", "warning", "suspect", "other"] as const;

export type Severity = (typeof SEVERITIES)[number];

const NAMES: [Level, string][] = [
  ["fatal", "fatal|panic|crit|critical|emerg|emergency|alert|ftl"],
  ["error", "err|error|severe"],
  ["warning", "warn|warning|wrn"],
  ["info", "notice|note|info|inf|information|log"],
  ["debug", "debug\\d?|dbg|trace|fine|verbose"],
];
const ANY = NAMES.map(([, names]) => names).join("|");
const IN_CAPITALS = new RegExp(
  String.raw`(?<![A-Za-z\d_/=-])(${ANY.toUpperCase().replace("\\D", "\\d")})(?![A-Za-z\d_/=])(?!\.\w)`,
);
/** At the start, in brackets, or before a colon. */
const SET_OFF = new RegExp(
  String.raw`^[\s,:|-]*(${ANY})\b(?![.=-]\w)|[[<](?:\w+:)?(${ANY}) *[\]>]|(?:^|[:)\]] |PHP )(${ANY})(?:\[\w+\]| [A-Z]+\d+| error)?:`,
  "i",
);
const AS_FIELD =
  /(?<![a-z])(?:level|levelname|severity|lvl|loglevel)(?:" ?: ?|=)"?(\w+)|"PRIORITY" ?: ?"?(\d)\b|^\{.{0,80}"s":"([FEWID])\d?"/i;
/** As glog and Android write it, and as syslog does on the wire. */
const LETTER = /^([FEWI]) +\d+ \S+:\d+\]|^ *\d+ +\d+ ([FEWIDV]) |^ *([FEWIDV])\/[\w.]+ *\(|^<(\d{1,3})>/;
const STATUS = /HTTP\/[\d.]+" (?:status: )?([1-5])\d\d\b/;
const LETTERS: Record<string, Level> = { F: "fatal", E: "error", W: "warning", I: "info", D: "debug", V: "debug" };
const OF_SYSLOG: Level[] = ["fatal", "fatal", "fatal", "error", "warning", "info", "info", "debug"];
/** As pino and bunyan number them, by tens. */
const OF_TENS: (Level | undefined)[] = [undefined, "debug", "debug", "info", "warning", "error", "fatal"];

const DIRE =
  /\b(out of memory|oom.kill|segfault|segmentation fault|core dumped|kernel panic|no space left|corrupt)|^killed\b/i;
const TROUBLE =
  /(?<![\w.@/])(error|fail|denied|refused|reject|time[d ]*out|unable|cannot|can't|could not|invalid|kill|abort|crash|unreachable)|exception|traceback/i;

const LEVELS = NAMES.map(([level, names]) => [level, new RegExp(`^(${names})$`, "i")] as const);
const named = (word = ""): Level | undefined => LEVELS.find(([, names]) => names.test(word))?.[0];

/** The level that a line without its time is marked with. Of several marks the first counts, since a message may have others. */
export function levelOf(line: string): Level | undefined {
  const [, name, priority, letter] = AS_FIELD.exec(line) ?? [];
  const field =
    named(name) ??
    OF_SYSLOG[Number(priority)] ??
    LETTERS[letter ?? ""] ??
    (/^[1-6]0$/.test(name ?? "") ? OF_TENS[Number(name) / 10] : undefined);
  if (line.startsWith("{")) return field;
  const [, glog, android, brief, code] = LETTER.exec(line) ?? [];
  const own = LETTERS[glog ?? android ?? brief ?? ""] ?? OF_SYSLOG[Number(code) % 8];
  if (own) return own;
  const status = STATUS.exec(line);
  const start = line.slice(0, field ? line.search(AS_FIELD) : status ? line.indexOf('"') : undefined);
  const [first] = [IN_CAPITALS.exec(start), SET_OFF.exec(start)]
    .filter((mark) => mark !== null)
    .sort((a, b) => a.index - b.index);
  return named(first?.findLast(Boolean)) ?? field ?? (status?.[1] === "5" ? "error" : undefined);
}

export function severityOf(line: string, level?: Level): Severity {
  if (level === "fatal" || level === "error") return level;
  if (DIRE.test(line.trim())) return level ? (level === "warning" ? level : "suspect") : "dire";
  if (level === "warning") return level;
  return TROUBLE.test(line) ||
    /(?:" |\b(?:status|code)\W{1,3})[45]\d\d\b|exit(?:ed)?(?: with)? (?:code|status)\W{1,3}[1-9]/i.test(line)
    ? "suspect"
    : "other";
}
