// Pictures, charts and diagrams, which Word and PowerPoint store in the same way.
import type { Part } from "./archive.ts";
import { cellFormat } from "./cell-format.ts";
import type { Omissions } from "./omissions.ts";
import { type Block, paragraphOf, tableOf } from "./text.ts";
import { attribute, child, children, descendants, type Element, relationId, textIn } from "./xml.ts";

/** Nobody reads more figures off a chart. */
const MOST_POINTS = 400;

/** With no formatting. */
export const drawnParagraphs = (parent?: Element): string[] =>
  descendants(parent, "p")
    .map((paragraph) =>
      children(paragraph)
        .map((run) => (run.name.endsWith("br") ? " " : textIn(child(run, "t"))))
        .join("")
        .trim(),
    )
    .filter(Boolean);

/** The values that a chart has stored from its sheet, by their places. */
function pointsOf(source?: Element): Map<string, string> {
  const code = textIn(descendants(source, "formatCode")[0]);
  const format = code ? cellFormat(code, false) : undefined;
  const points = new Map<string, string>();
  for (const point of descendants(source, "pt")) {
    const [place, text] = [attribute(point, "idx") ?? "", textIn(child(point, "v"))];
    const shown = format && text && Number.isFinite(Number(text)) ? format(text).shown : text;
    points.set(place, `${points.get(place) ?? ""} ${shown}`.trim());
  }
  return points;
}

function chartOf(chart: Element, omissions: Omissions): Block[] {
  const nameIn = (owner: Element): string =>
    [...drawnParagraphs(child(owner, "tx")), ...descendants(child(owner, "tx"), "v").map(textIn)].join(" ");
  const titles = descendants(chart, "title").map(nameIn).filter(Boolean).join("; ");
  const rows = new Map<string, string[]>();
  const series = descendants(chart, "ser");
  for (const [at, one] of series.entries()) {
    const labels = pointsOf(child(one, "cat") ?? child(one, "xVal"));
    for (const [place, value] of pointsOf(child(one, "val") ?? child(one, "yVal"))) {
      const label = labels.get(place) ?? "";
      const row = rows.get(`${place} ${label}`) ?? [label, ...series.map(() => "")];
      row[at + 1] = value;
      rows.set(`${place} ${label}`, row);
      if (rows.size * series.length > MOST_POINTS) return paragraphOf(omissions.mark("chart", titles));
    }
  }
  if (rows.size === 0) return paragraphOf(omissions.mark("chart", titles));
  return [
    ...paragraphOf(`[The data of a chart${titles && `: ${titles}`}]`),
    ...tableOf([["", ...series.map(nameIn)], ...rows.values()]),
  ];
}

/** What a `graphicData` element shows, unless that is a table or a text box. */
export function graphicOf(data: Element, { graphics }: Part, omissions: Omissions, description?: string): Block[] {
  const kind = attribute(data, "uri") ?? "";
  const chart = graphics.get(relationId(child(data, "chart")));
  if (chart) return chartOf(chart, omissions);
  const labels = drawnParagraphs(graphics.get(attribute(child(data, "relIds"), "dm") ?? ""));
  if (labels.length > 0)
    return [{ text: "[The texts of a diagram]" }, ...labels.flatMap((text) => paragraphOf(text, { label: "-" }))];
  const noun = /chart/.test(kind)
    ? "chart"
    : /diagram$/.test(kind)
      ? "diagram"
      : /ole$/.test(kind)
        ? "embedded object"
        : "picture";
  return paragraphOf(omissions.mark(noun, description));
}
