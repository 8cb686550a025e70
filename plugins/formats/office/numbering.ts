// The numbers that Word shows before clauses, headings and items. The file stores only the rules for them.
import { bulletOf } from "./symbols.ts";
import { levelOf, numeral } from "./text.ts";
import { attribute, child, children, descendants, type Element, isOn, valueAt } from "./xml.ts";

const FIRSTS = new Map(
  Object.entries({ lowerLetter: "a", upperLetter: "A", lowerRoman: "i", upperRoman: "I", decimalZero: "01" }),
);

export const wordNumeral = (number: number, format = ""): string => numeral(number, FIRSTS.get(format));

const byAttribute = (elements: Element[], name: string): Map<string | undefined, Element> =>
  new Map(elements.map((element) => [attribute(element, name), element]));

interface List {
  levels: Map<string | undefined, Element>;
  /** Where a level starts anew with this list's first item on it. */
  restarts: Map<number, number>;
  /** Shared by the lists that have one definition, since each goes on where the other stopped. */
  counters: (number | undefined)[];
}

export class Numbering {
  readonly #lists = new Map<string | undefined, List>();

  constructor(xml?: Element) {
    const all = children(xml, "abstractNum");
    const definitions = byAttribute(all, "abstractNumId");
    const styled = new Map(all.map((one) => [valueAt(one, "styleLink") ?? "", one]));
    const counters = new Map<Element | undefined, List["counters"]>();
    for (const list of children(xml, "num")) {
      const named = definitions.get(valueAt(list, "abstractNumId"));
      const link = valueAt(named, "numStyleLink");
      const definition = (link && styled.get(link)) || named;
      const restarts = children(list, "lvlOverride").flatMap((override): [number, number][] => {
        const start = valueAt(override, "startOverride");
        return start === undefined ? [] : [[levelOf(attribute(override, "ilvl")), Number(start)]];
      });
      if (!counters.has(definition)) counters.set(definition, []);
      this.#lists.set(attribute(list, "numId"), {
        levels: byAttribute([...children(definition, "lvl"), ...descendants(list, "lvl")], "ilvl"),
        restarts: new Map(restarts),
        counters: counters.get(definition) ?? [],
      });
    }
  }

  /** The level that a list keeps for a paragraph style. */
  depthOfStyle(id: string | undefined, style: string | undefined): string | undefined {
    return [...(this.#lists.get(id)?.levels ?? [])].find(
      ([, level]) => style && valueAt(level, "pStyle") === style,
    )?.[0];
  }

  /** Counts an item, and gives its label. */
  next(id: string | undefined, depth: number): string {
    const list = this.#lists.get(id);
    const level = list?.levels.get(String(depth));
    if (!list || !level) return "";
    const { levels, restarts, counters } = list;
    const at = (place: number): Element | undefined => levels.get(String(place));
    const startOf = (place: number): number => Number(valueAt(at(place), "start") ?? 0);
    const formatOf = (place: number): string | undefined => attribute(descendants(at(place), "numFmt").at(-1), "val");
    for (let place = 0; place <= depth; place++) {
      const counter = counters[place];
      counters[place] =
        restarts.get(place) ?? (counter === undefined ? startOf(place) : counter + Number(place === depth));
      restarts.delete(place);
    }
    for (let place = depth + 1; place < counters.length; place++)
      if (depth < Number(valueAt(at(place), "lvlRestart") ?? place)) counters[place] = undefined;
    const pattern = valueAt(level, "lvlText") ?? "";
    if (formatOf(depth) === "bullet") return bulletOf(pattern, attribute(child(level, "rPr", "rFonts"), "ascii"));
    return pattern.replace(/%([1-9])/g, (_, digit) => {
      const [place, format] = [digit - 1, formatOf(digit - 1)];
      return format === "none"
        ? ""
        : wordNumeral(counters[place] ?? startOf(place), isOn(child(level, "isLgl")) ? "" : format);
    });
  }
}
