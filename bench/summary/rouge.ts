// ROUGE-N (Lin, 2004) as an F1, on lower-case words with no stemming.

function gramsOf(text: string, size: number): Map<string, string[]> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const grams = words.slice(size - 1).map((_, at) => words.slice(at, at + size).join(" "));
  return Map.groupBy(grams, String);
}

export function rouge(summary: string, reference: string, size: number): number {
  const [own, wanted] = [gramsOf(summary, size), gramsOf(reference, size)];
  const shared = [...own].reduce((sum, [gram, all]) => sum + Math.min(all.length, wanted.get(gram)?.length ?? 0), 0);
  return (2 * shared) / ([...own.values(), ...wanted.values()].flat().length || 1);
}
