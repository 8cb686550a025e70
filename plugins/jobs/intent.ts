/** What a prompt is sure to be. The words are English, so a prompt in another language is neither. */
export type Intent = "change" | "question" | undefined;

const COURTESY =
  /^(?:(?:please|just|now|also|first|finally|next|then|and|so|kindly|(?:can|could|would|will) you|i (?:want|need|would like) (?:you )?to|go ahead and|let's)[, ]+)*/;
/** These may as well ask for a text, so they count only with a place to put it. */
const MAKES = /^(write|create|make|add|put|generate|draft)\b/;
const ALTERS =
  /^(save|store|copy|move|rename|delete|remove|drop|insert|append|replace|update|change|set|edit|fix|mark|increase|decrease|raise|lower|record)\b/;
const VERSIONS = /^(commit|stage|unstage|check ?out)\b|^switch\b.*\b(branch|it)\b/;
const THING = "(?:files?|folders?|director(?:y|ies)|tables?|database|rows?|branch(?:es)?)";
const FILE = String.raw`[\w./-]*\w\.[a-z][a-z\d]{0,4}\b`;
const ASKS =
  /^(what|which|who|whose|when|where|why|how|is|are|was|were|do|does|did|has|have|tell me|show|list|summari[sz]e|explain|describe|count|compare)\b/;

export const filesIn = (prompt: string): string[] => prompt.match(new RegExp(FILE, "gi")) ?? [];

const clausesOf = (text: string): string[] =>
  text
    .split(/[.?!;:,](?:\s+|$)|\n|\s(?:and|then)\s/)
    .map((clause) => clause.trim().replace(COURTESY, ""))
    .filter(Boolean);

const isOrder = (clause: string): boolean => [MAKES, ALTERS, VERSIONS].some((verbs) => verbs.test(clause));

/** The changes that a prompt orders. `areAll` says that one call does each, and that nothing is wanted after them. */
export function ordersIn(prompt: string): { orders: string[]; areAll: boolean } {
  const clauses = clausesOf(prompt.toLowerCase().replace(/"[^"]*"/g, '"…"'));
  const rest = clauses.slice(clauses.findIndex(isOrder));
  const isPlural = /\b(all|every|each|both|files|folders|rows|tables|branches)\b|\*/.test(rest.join(" "));
  return { orders: rest.filter(isOrder), areAll: rest.every(isOrder) && !isPlural };
}

/** `known` are the names of things that the tools reach. With material attached, "this file" is that, and not one of them. */
export function intentOf(prompt: string, known: string[], hasMaterial: boolean): Intent {
  const text = prompt.toLowerCase().replace(/"[^"]*"/g, '"…"');
  const things = [
    FILE,
    ...(hasMaterial ? [] : [THING, ...known.map((name) => RegExp.escape(name.toLowerCase()))]),
  ].join("|");
  const named = new RegExp(String.raw`\b(?:${things})(?!\w)`);
  const placed = new RegExp(
    String.raw`(?:\b(?:to|into|in|as|called|named)|^\w+)(?: (?:an?|the|my|new|empty))* (?:${things})(?!\w)`,
  );
  const clauses = clausesOf(text);
  // "How do I stage a file and commit it?" orders nothing.
  if (clauses[0] && /^how (do|can|would|should|to)\b/.test(clauses[0])) return "question";
  const orders = (clause: string): boolean =>
    VERSIONS.test(clause) || (ALTERS.test(clause) && named.test(text)) || (MAKES.test(clause) && placed.test(clause));
  if (clauses.some(orders)) return "change";
  // A text with no place to put it is wanted as the answer.
  if (clauses.length === 1 && /^(write|draft)( me)? an? /.test(clauses[0] ?? "") && !/\b(to|into|in|on)\b/.test(text))
    return "question";
  const sentences = text
    .split(/(?<=[.?!])\s+|\n|\s(?:and )?then\s/)
    .map((sentence) => sentence.trim().replace(COURTESY, ""));
  const mayOrder = clauses.some((clause) => MAKES.test(clause) || ALTERS.test(clause)) || /, (and|also) /.test(text);
  return !mayOrder &&
    sentences.every((sentence) => ASKS.test(sentence) || /^(read|open|look|check|find)\b/.test(sentence))
    ? "question"
    : undefined;
}
