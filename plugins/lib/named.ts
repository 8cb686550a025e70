// What a prompt names. Only real names are matched, so it works the same in any language.
import { folded, wordsOf } from "#plugin-api";

const SHORTEST_TELLING = 3;

/** The words of a prompt that have the form of a file's name. */
export const fileNamesIn = (prompt: string): string[] =>
  prompt.match(/(?<![\w./~-])[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_./~-]{1,200}\.[a-z][a-z\d]{0,7}\b/giu) ?? [];

/** Without accents or the s of a plural. */
export const wordsIn = (text: string): string[] => wordsOf(text).map((word) => folded(word).replace(/(?<=...)s$/, ""));

export const hasEveryWord = (prompt: string, name: string): boolean =>
  new Set(wordsIn(name)).isSubsetOf(new Set(wordsIn(prompt)));

/** The names of which the prompt has every word, or a word that no other name has. */
export function namedIn(prompt: string, names: string[]): string[] {
  const said = new Set(wordsIn(prompt));
  const all = [...new Set(names)].map((name) => ({ name, words: [...new Set(wordsIn(name))] }));
  const uses = Map.groupBy(
    all.flatMap(({ words }) => words),
    (word) => word,
  );
  const isTelling = (word: string): boolean =>
    said.has(word) && word.length >= SHORTEST_TELLING && uses.get(word)?.length === 1;
  const whole = all.filter(({ words }) => words.length > 0 && words.every((word) => said.has(word)));
  return [...new Set([...whole, ...all.filter(({ words }) => words.some(isTelling))])].map(({ name }) => name);
}

/** Whether the text has this file's name, and not just as a part of another's. */
export const isNamedIn = (prompt: string, name: string): boolean =>
  new RegExp(String.raw`(?<![\w.-])(?<![\w-]/)${RegExp.escape(name)}(?!/?[\w-]|\.\w)`, "i").test(prompt);

/** The values of the `name` fields in a result, whether that is JSON or Python's notation. */
export const nameFieldsIn = (text: string): string[] =>
  [...text.matchAll(/["'](?:\w+_)?name["']: ?["']([^"']+)/g)].map(([, name = ""]) => name);
