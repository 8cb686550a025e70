// The text of a web page, a mail or a Word document.

import { convert, type DomNode, type FormatCallback, type SelectorDefinition } from "html-to-text";
import { oneLine } from "#plugin-api";

export interface HtmlOptions {
  /** Its tables hold data. In a mail they mostly lay out the page. */
  hasGrids?: boolean;
  hasAddresses?: boolean;
  /** Only what lies in these elements, and none of its menus. */
  within?: string;
}

const WIDEST_SPAN = 50;
const MENUS = ["nav", "[role=navigation]"];

const rowsIn = ({ children = [] }: DomNode): DomNode[] =>
  children.flatMap((child) =>
    child.name === "tr" ? child : /^t(head|body|foot)$/.test(child.name ?? "") ? rowsIn(child) : [],
  );

/** A line for each row and a bar before each cell, so that an empty or a joined one moves no other. */
const grid: FormatCallback = (table, walk, builder) => {
  function textOf(node: DomNode): string {
    let own = "";
    builder.openBlock({ leadingLineBreaks: 0 });
    walk(node.children, builder);
    builder.closeBlock({
      trailingLineBreaks: 0,
      blockTransform(text) {
        own = text;
        return "";
      },
    });
    return oneLine(own);
  }
  builder.openBlock({ leadingLineBreaks: 2 });
  const rows = rowsIn(table);
  const cells: string[][] = rows.map(() => []);
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of row.children.filter(({ name }) => name === "td" || name === "th")) {
      while (cells[top]?.[left] !== undefined) left++;
      const span = (key: string): number => Math.min(Number(cell.attribs?.[key]) || 1, WIDEST_SPAN);
      for (const below of cells.slice(top, top + span("rowspan")))
        for (let at = 0; at < span("colspan"); at++) below[left + at] = "";
      (cells[top] as string[])[left] = textOf(cell);
    }
  }
  const captions = table.children.filter(({ name }) => name === "caption").map(textOf);
  const lines = [...captions, ...cells.map((row) => `| ${row.join(" | ")} |`)];
  builder.closeBlock({ trailingLineBreaks: 2, blockTransform: () => lines.join("\n") });
};

const heading: FormatCallback = (node, walk, builder) => {
  builder.openBlock({ leadingLineBreaks: 2 });
  builder.addLiteral(`${"#".repeat(Number(node.name?.[1]))} `);
  walk(node.children, builder);
  builder.closeBlock({ trailingLineBreaks: 2 });
};

export function textOfHtml(html: string, { hasGrids, hasAddresses = true, within }: HtmlOptions = {}): string {
  const skipped = ["img", "svg", "style", "script", "template", ...(within ? MENUS : [])];
  const selectors: SelectorDefinition[] = [
    ...skipped.map((selector) => ({ selector, format: "skip" })),
    ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, format: "heading" })),
    ...["td", "th", "dt", "dd"].map((selector) => ({ selector, format: "block" })),
    ...["s", "del"].map((selector) => ({
      selector,
      format: "inlineSurround",
      options: { prefix: "~~", suffix: "~~" },
    })),
    { selector: "a", options: { ignoreHref: !hasAddresses, hideLinkHrefIfSameAsText: true } },
    { selector: "title", format: "paragraph" },
    { selector: "ul", options: { itemPrefix: "- " } },
    { selector: "table", format: hasGrids ? "grid" : "block" },
  ];
  return convert(html, {
    wordwrap: false,
    baseElements: { selectors: within ? ["title", within] : ["html"], orderBy: "occurrence" },
    limits: { maxInputLength: 0, maxDepth: 1000 },
    formatters: { grid, heading },
    selectors,
  });
}
