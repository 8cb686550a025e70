// The styles of an OpenDocument file, and the numbers that its list styles give.
import { bulletOf } from "./symbols.ts";
import { numeral } from "./text.ts";
import { attribute, child, children, type Element, nameOf } from "./xml.ts";

const LONGEST_CHAIN = 20;

export class OpenStyles {
  readonly #styles = new Map<string, Element>();
  readonly #lists = new Map<string | undefined, Element>();
  /** The list style of the headings. */
  readonly outline?: Element;

  /** A later document's style hides an earlier one's of the same name. */
  constructor(...documents: (Element | undefined)[]) {
    for (const style of documents.flatMap((one) => [
      ...children(child(one, "styles")),
      ...children(child(one, "automatic-styles")),
    ])) {
      const name = attribute(style, "name");
      if (nameOf(style) === "style") this.#styles.set(`${attribute(style, "family")} ${name}`, style);
      else if (nameOf(style) === "list-style") this.#lists.set(name, style);
      else if (nameOf(style) === "outline-style") this.outline = style;
    }
  }

  list(name?: string): Element | undefined {
    return name ? this.#lists.get(name) : undefined;
  }

  /** An attribute of the element's style, of its properties, or of a style that it is based on. */
  property(element: Element, family: string, name: string): string | undefined {
    let style = this.#styles.get(`${family} ${attribute(element, "style-name")}`);
    for (let depth = 0; style && depth < LONGEST_CHAIN; depth++) {
      for (const owner of [style, ...children(style)]) {
        const value = attribute(owner, name);
        if (value !== undefined) return value;
      }
      style = this.#styles.get(`${family} ${attribute(style, "parent-style-name")}`);
    }
    return undefined;
  }
}

/** Counts an item on a level from 0, and gives its label. */
export function nextLabel(style: Element | undefined, counters: number[], depth: number, start?: string): string {
  const levelAt = (place: number): Element | undefined =>
    children(style).find((level) => Number(attribute(level, "level")) === place + 1);
  for (let place = 0; place <= depth; place++) {
    const counter = counters[place];
    counters[place] =
      counter === undefined ? Number(attribute(levelAt(place), "start-value") ?? 1) : counter + Number(place === depth);
  }
  if (start) counters[depth] = Number(start);
  counters.length = depth + 1;
  const level = levelAt(depth);
  if (!level || /bullet$|image$/.test(level.name)) return bulletOf(attribute(level, "bullet-char"));
  const numbers = counters.flatMap((counter, place) => {
    const format = attribute(levelAt(place), "num-format");
    return format && place > depth - Number(attribute(level, "display-levels") ?? 1) ? numeral(counter, format) : [];
  });
  return (attribute(level, "num-prefix") ?? "") + numbers.join(".") + (attribute(level, "num-suffix") ?? "");
}
