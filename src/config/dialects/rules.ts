/** Another program's rule. Its pattern names a tool together with its server, and knows `*` and `?`. */
export interface Rule {
  pattern: string;
  action: string;
}

const escaped = (text: string): string => text.replace(/[\\[\](){}!+@|]/g, "\\$&");

/** The name that programs make of a server's, to put before its tools'. */
export const plainName = (server: string): string => server.replace(/[^\w-]/g, "_");

/** What is left for the rest of a name to match, once its start has matched. A `*` can be used up, or go on. */
function restOf(pattern: string, start: string): string[] {
  const skippingStars = (rest: string): string[] => (rest.startsWith("*") ? [rest, rest.slice(1)] : [rest]);
  let rests = [pattern.replace(/\*+/g, "*")];
  for (const character of start) {
    const next = rests.flatMap(skippingStars).flatMap((rest) => {
      if (rest.startsWith("*")) return rest;
      return rest.startsWith(character) || rest.startsWith("?") ? rest.slice(1) : [];
    });
    rests = [...new Set(next)];
  }
  return rests.includes("*") ? ["*"] : rests.filter(Boolean);
}

/** A pattern as our globs for one server, whose tools the other program names `prefix` + tool. */
export const globsOf = (pattern: string, server: string, prefix: string): string[] =>
  restOf(pattern, prefix).map((rest) => `${escaped(server).replace(/[*?]/g, "\\$&")}/${escaped(rest)}`);

/** The globs of the tools for which the last rule that matches has this action. */
export function lastRuleGlobs(rules: Rule[], action: string, server: string, prefix: string): string[] {
  const own = rules.flatMap((rule) => globsOf(rule.pattern, server, prefix).map((glob) => ({ ...rule, glob })));
  const globs = own.flatMap((rule, index) => {
    const exceptions = own
      .slice(index + 1)
      .filter((later) => later.action !== action && mayOverlap(rule.glob, later.glob))
      .map(({ glob }) => glob);
    const isOverruled = exceptions.some((glob) => glob === rule.glob || glob.endsWith("/*"));
    return rule.action === action && !isOverruled ? [rule.glob, ...exceptions].join(" !") : [];
  });
  return [...new Set(globs)];
}

function mayOverlap(a: string, b: string): boolean {
  const [first = "", second = ""] = [a, b].map((glob) => glob.replace(/[*?].*/s, ""));
  return first.startsWith(second) || second.startsWith(first);
}
