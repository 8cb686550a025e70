const STEM_LETTERS = 5;

/** The words of a text or a name, in small letters and with no plural's s. */
export const wordsOf = (text: string): Set<string> =>
  new Set(
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .replace(/(?<=\d),(?=\d{3})/g, "")
      .toLowerCase()
      .match(/\p{L}[\p{L}\p{N}]*|\p{N}[\p{L}\p{N}]*/gu)
      ?.map((word) => word.replace(/(?<=\p{L}{2})s$/u, "")),
  );

/** The starts of its longer words, so that "booking" meets "books". */
export const stemsOf = (text: string): Set<string> =>
  new Set(
    wordsOf(text)
      .values()
      .filter((word) => /^\p{L}{4}/u.test(word))
      .map((word) => word.slice(0, STEM_LETTERS)),
  );
