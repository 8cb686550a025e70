// What a prompt wants of a long input. What is not recognised counts as being about the whole, which is slow but loses nothing.

/** `copy` follows the input line by line, `every` collects from all of it, and `fact` may stand in one place. */
export type Want = "copy" | "every" | "gist" | "fact";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "iu");

const COURTESY = /^(?:(?:please|bitte|just|now|(?:can|could|would|will) you|请)[, ]*)*/i;

const COPY = anyOf(
  /^(translate|rewrite|proofread|reformat|transcribe|convert|anonymi[sz]e|redact)\b/,
  /^(fix|correct) (the |all |any )?(typos|spelling|grammar)/,
  /^(übersetz|korrigier|tradui|traduc|翻译)|^[把将].*翻译/,
);

const GIST = anyOf(
  /\b(summar|tl;?dr|overview|outline|recap|gist\b|takeaway|overall\b|in general\b|zusammenfass|überblick|résum|resum(e|en|ir)\b)/,
  /\b(main|key|important|central|common) (point|idea|theme|topic|argument|finding|message|complaint|issue|problem)s?\b(?! (of|in|for|with|behind) (?!(this|these|it|the (\w+ )?(text|document|article|file|book|paper|log))\b))/,
  /\b(this|it|text|document|article|file|book|paper|these)( \w+)? (is |are )?(all )?about\W*$/,
  /\b(tone|sentiment|mood|style|topic|theme|purpose|conclusion)s? of (this|the) (\w+ )?(text|document|article|file|book|paper)/,
  /^what(('s| is| are) (in )?(this|these|here)\W*$|('s| is| has)? (went|gone|going|happened|happening|wrong)( on| wrong)?( (here|today|in (this|the) \w+))?\W*$)/,
  /^(is|was) (there )?(anything|something|everything)\b|^any(thing)? /,
  /^fass|\bworum\b|\bde quoi\b|\bde qué (se )?trata|总结|概括|摘要|概述|大意|(讲|说)(了|的是)(些)?什么[?？]?$|主要内容/,
);

const EVERY = anyOf(
  /^(list|extract|collect|enumerate|count|liste|nenne alle|énum|enumera)\b/,
  /^(find|show|give|get|name|tell|what (are|were)|pull out)( me)? (all|every|each)\b/,
  /\bhow (many times|often)\b.*\b(mention|appear|occur|used|said|text)/,
  /^(which|what|how many) \w+( \w+)? (are|get) (mentioned|named|listed|cited|there)( in (this|the) \w+| here)?\W*$/,
  /列出|列举/,
);

const FACT = anyOf(
  /[?？؟]|什么|哪|谁|多少|为什么|何时|如何|几/,
  /^(\w+ )?(what|which|who|whom|whose|when|where|why|how)\b/,
  /^(is|are|was|were|do|does|did|has|have|can|name|find|look up|define|tell me (the|what|who|when|where|why|how))\b/,
  /^(\w+ )?(wer|wen|wem|wann|wo\w*|warum|wie|wieviele?|welche\w?|qui|quand|quel\w*|combien|pourquoi|quién|cuándo|dónde|cuál|cuánt\w+)\s/,
);

export function wantOf(prompt: string): Want {
  const text = prompt.trim().replace(COURTESY, "");
  if (COPY.test(text)) return "copy";
  if (EVERY.test(text)) return "every";
  return !GIST.test(text) && FACT.test(text) ? "fact" : "gist";
}

const RECKONS = anyOf(
  /\b(total|sum|add up|average|avg|mean|median|count|how many|how much|number of|percent(age)?|share of)\b/,
  /\b(most|least|fewest|highest|lowest|largest|smallest|biggest|top \d+|max(imum)?|min(imum)?|per|breakdown)\b/,
  /\b(summe|gesamt\w*|durchschnitt\w*|wie ?viele?|anzahl|moyenne|combien|promedio|cuánt)|总计|合计|总和|平均|多少/,
);

/** Whether the answer is a count, a sum or a rank, which a model cannot be trusted with. */
export const reckons = (prompt: string): boolean => wantOf(prompt) !== "copy" && RECKONS.test(prompt);

export const asksForGist = (prompt: string): boolean => GIST.test(prompt.trim().replace(COURTESY, ""));
