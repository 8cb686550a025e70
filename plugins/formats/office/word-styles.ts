// What a paragraph or a run of a Word document inherits from its styles.
import { attribute, child, children, type Element, valueAt } from "./xml.ts";

const LONGEST_CHAIN = 20;

export class WordStyles {
  readonly #styles: Map<string | undefined, Element>;
  readonly #chains = new Map<string | undefined, Element[]>();
  /** The style of a paragraph that names none. */
  readonly usual?: string;

  constructor(xml?: Element) {
    const all = children(xml, "style");
    this.#styles = new Map(all.map((style) => [attribute(style, "styleId") ?? "", style]));
    const usual = all.find((style) => attribute(style, "type") === "paragraph" && attribute(style, "default") === "1");
    this.usual = attribute(usual, "styleId");
  }

  /** A style, and those that it is based on. */
  chain(id?: string): Element[] {
    let chain = this.#chains.get(id);
    if (chain) return chain;
    chain = [];
    for (
      let style = this.#styles.get(id);
      style && chain.length < LONGEST_CHAIN;
      style = this.#styles.get(valueAt(style, "basedOn"))
    )
      chain.push(style);
    this.#chains.set(id, chain);
    return chain;
  }

  /** The level of a heading, from 1. The built-in styles have English names in every language. */
  headingOf(paragraph: Element, id?: string): number | undefined {
    const chain = this.chain(id);
    const named = /^(?:heading ?([1-9])|title)$/i.exec(valueAt(chain[0], "name") ?? id ?? "");
    if (named) return Number(named[1] ?? 1);
    const level = Number(attribute(inherited([paragraph, ...chain], "pPr", "outlineLvl"), "val"));
    return level < 9 ? level + 1 : undefined;
  }
}

/** The property of the first that has it. */
export function inherited(owners: (Element | undefined)[], ...path: string[]): Element | undefined {
  for (const owner of owners) {
    const property = child(owner, ...path);
    if (property) return property;
  }
  return undefined;
}
