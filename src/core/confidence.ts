import type { WeighedToken } from "./model.ts";

export const WEIGHED_CANDIDATES = 10;

/**
 * The model's probability of its choice, among the choices. A server tells the probabilities from before the grammar, so
 * at each token only those candidates count that lead on to some choice.
 */
export function confidenceOf(tokens: WeighedToken[], chosen: string, choices: string[]): number | undefined {
  const textFrom = (start: number): string => tokens.slice(start).reduce((text, { token }) => text + token, "");
  // With no grammar, a model may leave the quotes off.
  const isQuoted = textFrom(0).includes(JSON.stringify(chosen));
  const [answer = "", ...all] = [chosen, ...choices].map((choice) => (isQuoted ? JSON.stringify(choice) : choice));
  // Thinking may come first.
  const start = tokens.findLastIndex((_token, at) => textFrom(at).includes(answer));
  if (start < 0) return undefined;
  let [written, confidence] = ["", 1];
  for (const taken of tokens.slice(start)) {
    if (written.includes(answer)) break;
    const weightOf = (ends: string[]): number =>
      taken.alternatives
        .filter(({ token }) => token.trim() && ends.some((end) => end.startsWith((written + token).trimStart())))
        .reduce((sum, { probability }) => sum + probability, taken.probability);
    confidence *= weightOf([answer]) / weightOf(all) || 0;
    written += taken.token;
  }
  return Math.round(confidence * 1000) / 1000;
}

/** The same for a reply of one token, which is yes or no in any case. */
export function verdictConfidence(tokens: WeighedToken[], said: string): number | undefined {
  const last = tokens.at(-1);
  const weightOf = (word: string): number =>
    [last, ...(last?.alternatives ?? [])].reduce(
      (sum, one) => sum + (one?.token.trim().toLowerCase() === word ? one.probability : 0),
      0,
    );
  return weightOf(said) > 0
    ? Math.round((1000 * weightOf(said)) / (weightOf("yes") + weightOf("no"))) / 1000
    : undefined;
}
