// Whether a prompt asks for a summary in so many words. Where it does not, the model is asked.
import { folded } from "#plugin-api";

const SUMMARY = String.raw`summar(?:y|i[sz]e)|sum (?:it |this )?up|tl;? ?dr|recap|gist|overview|zusammenfass\w*|zusammen$|resum(?:er?|en|o|a|ir)|riass\w+|总结|摘要|要約`;
const FILLER = `an?|the|this|that|these|it|of|me|give|short|brief(?:ly)?|quick|please|pls|fasse?|das|bitte|kurz|esto|ceci|ca|一下|请|して`;
const [NAMES_SUMMARY, BARE] = [
  new RegExp(`(?<![a-z])(?:${SUMMARY})(?![a-z])`),
  new RegExp(`^(?:(?:${FILLER}|${SUMMARY})[ ,]*)+$`),
];
/** Such as "the changes" or "this test run". */
const OBJECT =
  / (?:the|this|these|my|die|den|diese[ns]?|l[ae]s?|ces?|el|los|est[ae])(?: (?!(?:in|as|to|en|auf|als|zusammen)\b)[a-z]+){1,2}/;
const LONGEST_BARE = 60;

const plain = (prompt: string): string => folded(prompt).replace(/^\s+|[\s.:!?。]+$/g, "");

export const namesSummary = (prompt: string): boolean => NAMES_SUMMARY.test(plain(prompt));

/** It asks for nothing else. */
export const isBareSummary = (prompt: string): boolean =>
  prompt.length <= LONGEST_BARE && namesSummary(prompt) && BARE.test(plain(prompt));

/** It names at most what to summarize, and so no length, layout or language. */
export const leavesFormOpen = (prompt: string): boolean => isBareSummary(plain(prompt).replace(OBJECT, ""));
