// The characters of symbol fonts, which stand at the codes of other letters.
import type { Omissions } from "./omissions.ts";

const from = (first: number, characters: string): [number, string][] =>
  [...characters].map((character, at) => [first + at, character]);

const FONTS: Record<string, Map<number, string>> = {
  symbol: new Map([
    ...from(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
    ...from(0xa0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…"),
    ...from(0xc4, "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"),
  ]),
  wingdings: new Map([
    ...from(0x20, " "),
    ...from(0x4a, "☺😐☹"),
    ...from(0x6c, "●❍■☐☐☐☐"),
    ...from(0x78, "☒"),
    ...from(0xa7, "▪☐"),
    ...from(0xdf, "←→↑↓"),
    ...from(0xe7, "←→↑↓"),
    ...from(0xfb, "✗✓☒☑"),
  ]),
  "wingdings 2": new Map([...from(0x4f, "✗✓☒☑☒☒"), ...from(0xa3, "☐")]),
};

export const knownSymbol = (code: number, font = ""): string | undefined =>
  Object.hasOwn(FONTS, font.toLowerCase()) ? FONTS[font.toLowerCase()]?.get(code & 0xff) : undefined;

/** Office stores such a character in the private range from U+F000. */
export const withSymbols = (text: string, font: string | undefined, omissions: Omissions): string =>
  text.replace(
    /[\uf020-\uf0ff]/g,
    (character) => knownSymbol(character.charCodeAt(0), font) ?? omissions.mark("symbol"),
  );

export const checkBox = (isChecked: boolean): string => (isChecked ? "☒" : "☐");

/** A bullet that is a box or a tick says something, and any other does not. */
export const bulletOf = (character = "", font?: string): string =>
  /^[☐☑☒✓✔✗✘]$/.exec(knownSymbol(character.charCodeAt(0), font) ?? character)?.[0] ?? "-";
