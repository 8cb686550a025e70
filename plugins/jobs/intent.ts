/** What a prompt is sure to be. The words are English, so a prompt in another language is neither. */
export type Intent = "change" | "question" | undefined;

const COURTESY =
  /^(?:(?:please|just|now|also|first|finally|next|then|and|so|kindly|(?:can|could|would|will) you|i (?:want|need|would like) (?:you )?to|go ahead and|let's)[, ]+)*/i;
/** These may as well ask for a text, so they count only with a place to put it. */
const MAKES = /^(write|create|make|add|put|generate|draft)\b/;
const ALTERS =
  /^(save|store|copy|move|rename|delete|remove|drop|insert|append|replace|update|change|set|edit|fix|mark|increase|decrease|raise|lower|record)\b/;
const VERSIONS = /^(commit|stage|unstage|check ?out)\b|^switch\b.*\b(branch|it)\b/;
const THING = "(?:files?|folders?|director(?:y|ies)|tables?|database|rows?|branch(?:es)?)";
const FILE = String.raw`[\w./-]*\w\.[a-z][a-z\d]{0,4}\b`;
const ASKS =
  /^(what|which|who|whose|when|where|why|how|is|are|was|were|do|does|did|has|have|tell me|show|list|summari[sz]e|explain|describe|count|compare)\b/;

const BREAK = /[.?!;:,](?:\s+|$)|\n|\s(?:and|then)\s/;

export const filesIn = (prompt: string): string[] => prompt.match(new RegExp(FILE, "gi")) ?? [];

const bare = (text: string): string => text.trim().replace(COURTESY, "");

const clausesOf = (text: string): string[] => text.split(BREAK).map(bare).filter(Boolean);

const isOrder = (clause: string): boolean => [MAKES, ALTERS, VERSIONS].some((verbs) => verbs.test(clause));

/** A verb that no list here has is told by the object that follows it. */
const isClause = (text: string): boolean =>
  isOrder(text) ||
  ASKS.test(text) ||
  /^(?!(?:in|into|to|with|as|at|on|for|from|of|by|but|not)\b)\w+ (?:it|them|me|the|an?|my|our|this|that)\b/.test(text);

/** Whether something must be looked at first, by its own words or because it gives a value as "the same as" another. */
export const asksToCheck = (prompt: string): boolean =>
  /\b(check(?! ?(it |them )?(out|in)\b)|verify|confirm|look up|find out|make sure(?! to\b)|same (\w+ )+as)\b/i.test(
    prompt.replace(/"[^"]*"/g, ""),
  );

export interface Orders {
  /** The changes, in the prompt's own words. */
  orders: string[];
  /** What is wanted once each has had one call. */
  rest: "nothing" | "question" | "unknown";
}

export function ordersIn(prompt: string): Orders {
  const clauses: string[] = [];
  const pieces = prompt.replace(/"[^"]*"/g, '"…"').split(new RegExp(`(${BREAK.source})`));
  for (let at = 0; at < pieces.length; at += 2) {
    const [before = "", piece = ""] = [pieces[at - 1], pieces[at]];
    // What follows a colon is a value, whatever its words.
    const startsClause = /^[.?!\n]|^$/.test(before) || (!before.startsWith(":") && isClause(bare(piece).toLowerCase()));
    if (bare(piece)) clauses.push(startsClause ? bare(piece) : (clauses.pop() ?? "") + before + piece);
  }
  const ordering = (clause: string): boolean => isOrder(clause.toLowerCase());
  const after = clauses.slice(clauses.findIndex(ordering));
  const orders = after.filter(ordering);
  const others = after.filter((clause) => !ordering(clause));
  const isPlural = /\b(and|all|every|each|both|files|folders|rows|tables|branches)\b|\*/i.test(orders.join(" "));
  if (isPlural || !others.every((clause) => ASKS.test(clause.toLowerCase()))) return { orders, rest: "unknown" };
  return { orders, rest: others.length > 0 ? "question" : "nothing" };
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
  const sentences = text.split(/(?<=[.?!])\s+|\n|\s(?:and )?then\s/).map(bare);
  const mayOrder = clauses.some((clause) => MAKES.test(clause) || ALTERS.test(clause)) || /, (and|also) /.test(text);
  const asks = (sentence: string): boolean =>
    ASKS.test(sentence.replace(/^(at|in|on|for|by|from|to|of|with|since|until) (?=wh|how)/, "")) ||
    /^(read|open|look|check|find|search)\b/.test(sentence);
  const isHint = (sentence: string): boolean =>
    /^(it|they|that)('s|'re| is| are| was| were| should be) /.test(sentence);
  return !mayOrder && sentences.some(asks) && sentences.every((sentence) => asks(sentence) || isHint(sentence))
    ? "question"
    : undefined;
}
