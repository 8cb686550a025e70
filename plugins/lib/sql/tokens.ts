// SQL as tokens that can be written out again. Brackets nest.

export type Token = string | Token[];

/** The words that stand between operands. No column has such a name. */
export const KEYWORDS = new Set(
  `ALL AND AS ASC BETWEEN BY CASE COLLATE DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS FROM GLOB GROUP HAVING IN INTERSECT IS
   JOIN LIKE LIMIT NOT NULLS OFFSET ON OR ORDER RECURSIVE SELECT THEN UNION USING VALUES WHEN WHERE WITH`.split(/\s+/),
);

/** Patterns for what differs between databases. */
export interface Dialect {
  /** Its string literals, and any comments of its own. */
  literals: string;
  /** A name in square brackets. */
  bracketed: string;
  /** Whether CASE … END is a list too. In a script, END also closes a block. */
  nestsCase?: boolean;
}

const SQLITE: Dialect = { literals: "x?'(?:[^']|'')*'", bracketed: String.raw`\[[^\]]*\]`, nestsCase: true };
const MAX_DEPTH = 100;

const nameIn = ({ bracketed }: Dialect): string =>
  String.raw`"(?:[^"]|"")*"|${"`[^`]*`"}|${bracketed}|[\p{L}_$][\p{L}\p{M}\p{N}_$]*`;

const tokenIn = (dialect: Dialect, name = nameIn(dialect)): RegExp =>
  new RegExp(
    String.raw`${dialect.literals}|--.*|/\*[\s\S]*?(?:\*/|$)|0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|(?:${name})(?:\.(?:${name}|\*))*|->>?|\|\||<<|>>|<>|[<>!=]=|\S`,
    "giu",
  );

export const wordOf = (token?: Token): string => (typeof token === "string" ? token.toUpperCase() : "");

/** A nested list begins and ends with the tokens that enclose it. Comments are left out. */
export function tokenize(sql: string, dialect = SQLITE): Token[] {
  const [opens, closes] = dialect.nestsCase ? [/^(\(|CASE)$/i, /^(\)|END)$/i] : [/^\($/, /^\)$/];
  const open: Token[][] = [[]];
  for (const [token] of sql.matchAll(tokenIn(dialect))) {
    if (/^(--|\/\*|#.)/.test(token)) continue;
    if (opens.test(token) && open.length < MAX_DEPTH) {
      const inner: Token[] = [];
      open.at(-1)?.push(inner);
      open.push(inner);
    }
    open.at(-1)?.push(token);
    if (closes.test(token) && open.length > 1) open.pop();
  }
  return open[0] ?? [];
}

/** The parts of a name such as `t."a b"`, without their quotes. */
export const partsOf = (name: string): string[] =>
  (name.match(new RegExp(nameIn(SQLITE), "gu")) ?? []).map((part) =>
    /^["`[]/.test(part) ? part.slice(1, -1).replaceAll('""', '"') : part,
  );

export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;
