// A SELECT as tokens that can be written out again. Brackets and CASE … END nest.

export type Token = string | Token[];

/** The words that stand between operands. No column has such a name. */
export const KEYWORDS = new Set(
  `ALL AND AS ASC BETWEEN BY CASE COLLATE DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS FROM GLOB GROUP HAVING IN INTERSECT IS
   JOIN LIKE LIMIT NOT NULLS OFFSET ON OR ORDER RECURSIVE SELECT THEN UNION USING VALUES WHEN WHERE WITH`.split(/\s+/),
);

const NAME = String.raw`"(?:[^"]|"")*"|${"`[^`]*`"}|\[[^\]]*\]|[\p{L}_][\p{L}\p{M}\p{N}_$]*`;
const TOKEN = new RegExp(
  String.raw`--.*|/\*[\s\S]*?(?:\*/|$)|x?'(?:[^']|'')*'|0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|(?:${NAME})(?:\.(?:${NAME}|\*))*|->>?|\|\||<<|>>|<>|[<>!=]=|\S`,
  "giu",
);

export const wordOf = (token?: Token): string => (typeof token === "string" ? token.toUpperCase() : "");

/** A nested list begins and ends with the tokens that enclose it. */
export function tokenize(sql: string): Token[] {
  const open: Token[][] = [[]];
  for (const [token] of sql.matchAll(TOKEN)) {
    if (/^(--|\/\*)/.test(token)) continue;
    if (/^(\(|CASE)$/i.test(token)) {
      const inner: Token[] = [];
      open.at(-1)?.push(inner);
      open.push(inner);
    }
    open.at(-1)?.push(token);
    if (/^(\)|END)$/i.test(token) && open.length > 1) open.pop();
  }
  return open[0] ?? [];
}

/** The parts of a name such as `t."a b"`, without their quotes. */
export const partsOf = (name: string): string[] =>
  (name.match(new RegExp(NAME, "gu")) ?? []).map((part) =>
    /^["`[]/.test(part) ? part.slice(1, -1).replaceAll('""', '"') : part,
  );

export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;
