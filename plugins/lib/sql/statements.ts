// As much of SQL as it takes to tell what a statement does to which table. It knows no one dialect, and refuses none.
import { type Dialect, type Token, tokenize, wordOf } from "./tokens.ts";

export interface Statement {
  /** Its main keyword, in capitals. */
  verb: string;
  effect: "read" | "change" | "unknown";
  table?: string;
  /** It drops a table or a column, or no condition keeps it from any row. */
  isWholeTable: boolean;
}

/** MySQL ends a text and a comment elsewhere than the others do, so each reading gets its say. */
const DIALECTS: Dialect[] = [
  { literals: String.raw`'(?:[^']|'')*'|\$(\w*)\$[\s\S]*?\$\1\$`, bracketed: String.raw`\[[\w ]+\]` },
  { literals: String.raw`'(?:[^'\\]|\\[\s\S]|'')*'|#.*|/\*!\d*`, bracketed: String.raw`\[[\w ]+\]` },
];
const READS = /^(SELECT|VALUES|SHOW|DESCRIBE|DESC|TABLE|EXPLAIN)$/;
const CHANGES = /^(INSERT|REPLACE|UPDATE|DELETE|MERGE|CREATE|ALTER|DROP|TRUNCATE)$/;
const BEFORE_TABLE =
  /^(INTO|FROM|TABLE|ONLY|IF|NOT|EXISTS|OR|REPLACE|IGNORE|OVERWRITE|TEMP|TEMPORARY|UNIQUE|INDEX|VIEW|DATABASE|SCHEMA)$/;
const NO_COLUMN = /^(TRUE|FALSE|NULL|NOT|IS|IN|LIKE|BETWEEN|AND|OR|EXISTS|SELECT|[\d.]+|'[\s\S]*|[^\p{L}_"`[].*)$/u;

const withoutBrackets = (tokens: Token[]): Token[] =>
  tokens.flatMap((token): Token[] =>
    Array.isArray(token) ? [withoutBrackets(token)] : /^[()]$/.test(token) ? [] : [token],
  );

function splitAt(tokens: Token[], word: string): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) wordOf(token) === word ? parts.push([]) : parts.at(-1)?.push(token);
  return parts;
}

/** Whether a condition depends on the row, as `1 = 1`, `id = id` and `name LIKE '%'` do not. */
function narrows(condition: Token[]): boolean {
  const narrowsAlone = (term: Token[]): boolean => {
    const [left, sign, right] = term;
    if (term.length === 1 && Array.isArray(left)) return narrows(left);
    if (term.length === 3 && wordOf(left) && wordOf(left) === wordOf(right)) return false;
    if (term.length === 3 && /^I?LIKE$/.test(wordOf(sign)) && /^'%+'$/.test(wordOf(right))) return false;
    return term.some((token) => (Array.isArray(token) ? narrowsAlone(token) : !NO_COLUMN.test(wordOf(token))));
  };
  return splitAt(condition, "OR").every((branch) => splitAt(branch, "AND").some(narrowsAlone));
}

function coversTable(verb: string, tokens: Token[]): boolean {
  const text = tokens.map((token) => (/^\w+$/.test(wordOf(token)) ? wordOf(token) : "_")).join(" ");
  if (verb === "DROP") return !/^DROP (INDEX|VIEW|TRIGGER)\b/.test(text);
  if (verb === "ALTER") return /\b(DROP (?!CONSTRAINT|INDEX|KEY|DEFAULT|NOT|PRIMARY|FOREIGN)|TRUNCATE)/.test(text);
  if (verb === "MERGE") return /\bBY SOURCE THEN\b/.test(text);
  if (verb !== "UPDATE" && verb !== "DELETE")
    return /^(TRUNCATE|INSERT OVERWRITE|CREATE OR REPLACE TABLE)\b/.test(text);
  const [, condition] = splitAt(tokens, "WHERE");
  const end = condition?.findIndex((token) => /^(RETURNING|ORDER|LIMIT)$/.test(wordOf(token))) ?? -1;
  return !condition || !narrows(end < 0 ? condition : condition.slice(0, end));
}

function statementsAmong(tokens: Token[]): Statement[] {
  const words = tokens.map(wordOf);
  const [first = ""] = words;
  // Its body is a text, which may do anything.
  if (first === "DO")
    return [{ verb: first, effect: "change", isWholeTable: /DROP|TRUNC|DELETE|UPDATE/.test(words.join()) }];
  const leadsIn = /^(WITH|BEGIN|IF)$/.test(first) || (first === "EXPLAIN" && /ANALY[SZ]E/i.test(String(tokens[1])));
  const at = leadsIn ? words.findIndex((word, at) => at > 0 && (CHANGES.test(word) || word === "SELECT")) : 0;
  const verb = words[at] ?? "";
  // A common table expression may change something itself.
  const inner = first === "WITH" ? tokens.slice(0, at).filter(Array.isArray).flatMap(statementsAmong) : [];
  const nested = inner.filter(({ effect }) => effect === "change");
  if (!verb || /^(COMMIT|END|START|ROLLBACK)$/.test(verb)) return nested;
  const isRead = (READS.test(verb) && !words.includes("INTO")) || (verb === "PRAGMA" && !words.includes("="));
  const effect = isRead ? "read" : CHANGES.test(verb) ? "change" : "unknown";
  const named = effect === "change" && tokens.slice(at + 1).find((token) => !BEFORE_TABLE.test(wordOf(token)));
  const table = typeof named === "string" ? named.replace(/["`[\]]/g, "") : undefined;
  return [...nested, { verb, effect, table, isWholeTable: coversTable(verb, tokens.slice(at)) }];
}

/** The statements of a text, in the reading under which they do the most. A text that is no SQL has unknown ones. */
export function parseSql(sql: string): Statement[] {
  const [common = [], mysql = []] = DIALECTS.map((dialect) =>
    splitAt(withoutBrackets(tokenize(sql, dialect)), ";").flatMap(statementsAmong),
  );
  const harms = (statements: Statement[]): boolean => statements.some(({ isWholeTable }) => isWholeTable);
  return harms(mysql) && !harms(common) ? mysql : common;
}
