/** The worst first. `suspect` is an entry with no such level, whose words speak of a failure. */
export const SEVERITIES = ["fatal", "error", "warning", "suspect", "other"] as const;

export type Severity = (typeof SEVERITIES)[number];

const LEVELS = "fatal|panic|crit(?:ical)?|emerg|alert|severe|err(?:or)?|warn(?:ing)?|notice|info|log|debug|trace";
const IN_CAPITALS = new RegExp(String.raw`\b(${LEVELS.toUpperCase()})\b`);
const AS_FIELD = new RegExp(
  String.raw`(?:\[(?:\w+:)?|<|(?:level|severity)"?[=:] ?"?)(${LEVELS})\b|(?:^|\s)(${LEVELS}):`,
  "i",
);
const DIRE = /\b(out of memory|oom.kill|segfault|segmentation fault|core dumped|kernel panic|no space left|corrupt)/i;
const TROUBLE =
  /\b(error|fail|denied|refused|reject|time[d ]*out|unable|cannot|can't|could not|invalid|kill|abort|crash|unreachable)|exception|traceback/i;

/** `statusClass` is the first digit of an HTTP status, and `levelTens` that of a level as pino and bunyan number them. */
export function severityOf(line: string, statusClass?: string, levelTens?: string): Severity {
  const [, ...found] = IN_CAPITALS.exec(line) ?? AS_FIELD.exec(line) ?? [];
  const level = found.find(Boolean)?.toLowerCase() ?? "";
  if (/^(fatal|panic|crit|emerg|alert)/.test(level) || levelTens === "6") return "fatal";
  if (/^(err|severe)/.test(level) || levelTens === "5") return "error";
  if (level.startsWith("warn") || levelTens === "4") return "warning";
  if (DIRE.test(line) && !level) return "fatal";
  if (statusClass === "5" && !level) return "error";
  return statusClass || DIRE.test(line) || TROUBLE.test(line) ? "suspect" : "other";
}
