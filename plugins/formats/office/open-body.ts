// The text of an OpenDocument file, which is the same in documents, slides and the cells of sheets.
import { mathmlEquation } from "./equation.ts";
import type { Omissions } from "./omissions.ts";
import { nextLabel, type OpenStyles } from "./open-styles.ts";
import { checkBox } from "./symbols.ts";
import {
  addressAfter,
  type Block,
  emptyCells,
  type Look,
  levelOf,
  type Outline,
  onOneLine,
  paragraphOf,
  type Run,
  tableOf,
  textOfRuns,
} from "./text.ts";
import { attribute, child, children, descendants, type Element, isElement, isTrue, nameOf, textIn } from "./xml.ts";

export interface OpenDocument {
  content: Element;
  styles: OpenStyles;
  /** The `master-page` elements, which hold headers and footers. */
  masters: Element[];
  /** The content of each embedded formula or chart, by its address. */
  objects: Map<string | undefined, Element | undefined>;
}

interface List {
  style?: Element;
  counters: number[];
  depth: number;
}

const LONGEST_GAP = 80;
/** These hold no text that is shown in their place. */
const UNSHOWN = /^(forms|notes|title|desc|number|ruby-text|script|binary-data|event-listeners|.*-source|.*-decls)$/;

/** The rows or the columns of a table, also those in groups. */
export const partsOf = (table: Element, name: string): Element[] =>
  children(table).flatMap((one) => (nameOf(one) === name ? one : /s$|group$/.test(one.name) ? partsOf(one, name) : []));

export class OpenBody {
  /** The footnotes, endnotes and comments so far. */
  readonly notes: Block[] = [];
  /** What the fields for a page's number, header, footer and date stand for, by their names. */
  readonly fields = new Map<string, string>();
  readonly #headings: number[] = [];
  /** The counters of the lists, by their ids and, for the last of each style, by that. */
  readonly #counters = new Map<string | Element | undefined, number[]>();
  #controls?: Map<string | undefined, Element>;
  #comments = 0;

  constructor(
    private readonly document: OpenDocument,
    private readonly omissions: Omissions,
  ) {}

  blocks(parent?: Element): Block[] {
    return children(parent).flatMap((element) => this.block(element));
  }

  block(element: Element): Block[] {
    const name = nameOf(element);
    if (UNSHOWN.test(name) || isTrue(attribute(element, "placeholder"))) return [];
    if (attribute(element, "display") === "none" || isTrue(attribute(element, "is-hidden"))) return this.#hidden();
    switch (name) {
      case "p":
      case "h":
        return this.#paragraph(element);
      case "list":
        return this.#list(element);
      case "table":
        return tableOf(
          partsOf(element, "table-row").map((row) =>
            children(row).flatMap((cell) => {
              const text = nameOf(cell) === "table-cell" ? onOneLine(this.blocks(cell)) : "";
              return [text, ...emptyCells(Number(attribute(cell, "number-columns-repeated")) - 1).fill(text)];
            }),
          ),
        );
      case "frame":
        return this.#frame(element);
      case "control":
        return paragraphOf(this.#control(attribute(element, "control")));
      case "annotation":
        return paragraphOf(this.#comment(element));
      case "tracked-changes":
        this.omissions.add("tracked deletion", descendants(element, "deletion").length);
        return [];
      default:
        return this.blocks(element);
    }
  }

  #hidden(): [] {
    this.omissions.add("hidden passage");
    return [];
  }

  /** Its children are forms of one thing, the best first. */
  #frame(frame: Element): Block[] {
    const [first] = children(frame).filter((one) => !UNSHOWN.test(nameOf(one)));
    if (!first) return [];
    if (/^(text-box|table)$/.test(nameOf(first))) {
      const blocks = this.block(first);
      return attribute(frame, "class") === "title" ? paragraphOf(onOneLine(blocks), { heading: 1 }) : blocks;
    }
    const object = child(first, "math") ?? this.document.objects.get(attribute(first, "href"));
    if (object && nameOf(object) === "math") return paragraphOf(mathmlEquation(object));
    const chart = child(object, "body", "chart", "chart");
    const noun = chart ? "chart" : nameOf(first) === "image" ? "picture" : "embedded object";
    const description = textIn(child(chart, "title") ?? child(frame, "desc") ?? child(frame, "title"));
    return [...paragraphOf(this.omissions.mark(noun, description)), ...this.blocks(first)];
  }

  #control(id?: string): string {
    this.#controls ??= new Map(
      descendants(this.document.content, "form")
        .flatMap((form) => children(form))
        .map((one) => [attribute(one, "id"), one]),
    );
    const control = this.#controls.get(id);
    const setting = (name: string): string | undefined => attribute(control, name);
    const isBox = control && /^(checkbox|radio)$/.test(nameOf(control));
    const chosen = children(control, "option").filter((one) => isTrue(attribute(one, "current-selected")));
    const state = isBox
      ? checkBox(setting("current-state") === "checked" || isTrue(setting("current-selected")))
      : setting("current-value");
    return [state, setting("label"), ...chosen.map((one) => attribute(one, "label"))].filter(Boolean).join(" ");
  }

  #comment(comment: Element): string {
    const [label, author] = [`[comment ${++this.#comments}]`, textIn(child(comment, "creator"))];
    this.notes.push({ text: `${label} ${author && `${author}: `}${onOneLine(this.blocks(comment))}` });
    return label;
  }

  #list(element: Element, outer?: List): Block[] {
    const { styles } = this.document;
    const [first] = descendants(element, "p");
    const style =
      styles.list(attribute(element, "style-name")) ??
      outer?.style ??
      styles.list(first && styles.property(first, "paragraph", "list-style-name"));
    const continued =
      attribute(element, "continue-list") ?? (isTrue(attribute(element, "continue-numbering")) ? style : "");
    const list = {
      style,
      counters: outer?.counters ?? this.#counters.get(continued) ?? [],
      depth: outer ? levelOf(outer.depth + 1) : 0,
    };
    for (const key of [style, attribute(element, "id") ?? style]) this.#counters.set(key, list.counters);
    return children(element).flatMap((item) =>
      children(item)
        .filter((one) => !/^(number|soft-page-break)$/.test(nameOf(one)))
        .flatMap((one, at) => {
          if (nameOf(one) === "list") return this.#list(one, list);
          if (!/^[ph]$/.test(nameOf(one))) return this.block(one);
          const isNumbered = at === 0 && nameOf(item) === "list-item";
          const isChapter = nameOf(one) === "h" && !style;
          const label =
            isNumbered && !isChapter ? nextLabel(style, list.counters, list.depth, attribute(item, "start-value")) : "";
          return this.#paragraph(one, isChapter ? undefined : { label, depth: list.depth });
        }),
    );
  }

  #paragraph(element: Element, item?: Outline): Block[] {
    const { styles } = this.document;
    const floats: Block[] = [];
    const text = textOfRuns(this.#runs(element, "paragraph", {}, floats));
    if (nameOf(element) === "p") return [...paragraphOf(text, item), ...floats];
    const heading = levelOf(attribute(element, "outline-level") ?? 1) || 1;
    const isNumbered =
      !item &&
      styles.outline &&
      !isTrue(attribute(element, "is-list-header")) &&
      styles.property(element, "paragraph", "list-style-name") !== "";
    const label = isNumbered
      ? nextLabel(styles.outline, this.#headings, heading - 1, attribute(element, "start-value"))
      : item?.label;
    return [...paragraphOf(text, { heading, label }), ...floats];
  }

  #runs(parent: Element, family: string, outer: Look, floats: Block[]): Run[] {
    const property = (name: string): string | undefined => this.document.styles.property(parent, family, name);
    if (property("display") === "none") return textIn(parent) ? this.#hidden() : [];
    const [position, line] = [property("text-position"), property("text-line-through-style")];
    const look: Look = {
      position:
        position === undefined
          ? outer.position
          : /^(sub|-)/.test(position)
            ? "lowered"
            : /^(super|[1-9])/.test(position)
              ? "raised"
              : undefined,
      isStruck: line === undefined ? outer.isStruck : line !== "none",
    };
    return parent.children.flatMap((node): Run[] => {
      if (typeof node === "string") return [{ ...look, text: node.replace(/[ \t\r\n]+/g, " ") }];
      if (!isElement(node)) return [];
      const text = this.#special(node, floats);
      if (text !== undefined) return [{ text }];
      const runs = this.#runs(node, "text", look, floats);
      return nameOf(node) === "a" ? [...runs, { text: addressAfter(textOfRuns(runs), attribute(node, "href")) }] : runs;
    });
  }

  /** Gives nothing for an element that only holds text. */
  #special(element: Element, floats: Block[]): string | undefined {
    const name = nameOf(element);
    if (name === "s") return " ".repeat(Math.min(Math.abs(Number(attribute(element, "c"))) || 1, LONGEST_GAP));
    if (name === "tab") return "\t";
    if (name === "line-break") return "\n";
    if (name === "annotation") return this.#comment(element);
    if (/^(number|ruby-text|script)$/.test(name) || attribute(element, "display") === "none") return "";
    if (name === "hidden-text" && isTrue(attribute(element, "is-hidden"))) return this.#hidden().join();
    if (name === "note") {
      const label = `[${attribute(element, "note-class") ?? "footnote"} ${textIn(child(element, "note-citation"))}]`;
      this.notes.push({ text: `${label} ${onOneLine(this.blocks(child(element, "note-body")))}` });
      return label;
    }
    if (!element.name.startsWith("draw:")) return this.fields.get(name);
    const blocks = this.block(element);
    if (attribute(element, "anchor-type") === "as-char" && blocks.length === 1) return blocks[0]?.text;
    floats.push(...blocks);
    return "";
  }
}
