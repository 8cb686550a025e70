// The slides of a PowerPoint file, each with its speaker's notes.
import { openPart, type Part, targetsOf } from "./archive.ts";
import { officeEquation } from "./equation.ts";
import { graphicOf } from "./graphics.ts";
import type { OfficeFile } from "./index.ts";
import type { Omissions } from "./omissions.ts";
import { bulletOf, withSymbols } from "./symbols.ts";
import {
  addressAfter,
  type Block,
  levelOf,
  numeral,
  onOneLine,
  paragraphOf,
  type Run,
  tableOf,
  textOfBlocks,
  textOfRuns,
} from "./text.ts";
import {
  attribute,
  child,
  children,
  descendants,
  type Element,
  isTrue,
  nameOf,
  preferredForm,
  relationId,
  textIn,
} from "./xml.ts";

const FIRSTS = new Map(Object.entries({ alphaLc: "a", alphaUc: "A", romanLc: "i", romanUc: "I" }));

/** The same for OpenDocument. */
export function slideText(number: number, blocks: Block[], notes: Block[], comments: string[] = []): string {
  const spoken = notes.length > 0 ? [{ text: `[speaker's notes] ${textOfBlocks(notes)}` }] : [];
  return `[slide ${number}]\n${textOfBlocks([...blocks, ...spoken, ...comments.map((text) => ({ text: `[comment] ${text}` }))])}`;
}

const placeholderOf = (shape: Element): Element | undefined => child(children(shape)[0], "nvPr", "ph");
const typeOf = (shape: Element): string | undefined => attribute(placeholderOf(shape), "type");
const shapesOf = (part?: Part): Element | undefined => child(part?.xml, "cSld", "spTree");

function labelOf(scheme: string, number: number): string {
  const text = numeral(number, FIRSTS.get(scheme.slice(0, 7)));
  return /ParenBoth$/.test(scheme)
    ? `(${text})`
    : /ParenR$/.test(scheme)
      ? `${text})`
      : /Period$/.test(scheme)
        ? `${text}.`
        : text;
}

class SlideReader {
  /** `templates` are the layout and the master, from which a placeholder takes its bullets. */
  constructor(
    private readonly part: Part,
    private readonly omissions: Omissions,
    private readonly number: number,
    private readonly templates: Part[] = [],
  ) {}

  /** In the order of the file, which is the one for screen readers, but with the title first. */
  shapes(parent: Element | undefined, isWanted: (shape: Element) => boolean = () => true): Block[] {
    const isTitle = (shape: Element): number => Number(/^(title|ctrTitle)$/.test(typeOf(shape) ?? ""));
    return children(parent)
      .filter(isWanted)
      .sort((a, b) => isTitle(b) - isTitle(a))
      .flatMap((shape): Block[] => {
        const properties = child(children(shape)[0], "cNvPr");
        const description = attribute(properties, "descr");
        if (isTrue(attribute(properties, "hidden"))) {
          this.omissions.add("hidden shape");
          return [];
        }
        switch (nameOf(shape)) {
          case "sp":
            return this.#text(child(shape, "txBody"), this.#listStyles(shape), isTitle(shape));
          case "grpSp":
            return this.shapes(shape);
          case "AlternateContent":
            return this.shapes(preferredForm(shape));
          case "pic":
            return paragraphOf(this.omissions.mark("picture", description));
          case "graphicFrame":
            return children(child(shape, "graphic")).flatMap((data) =>
              child(data, "tbl")
                ? this.#table(child(data, "tbl"))
                : graphicOf(data, this.part, this.omissions, description),
            );
          default:
            return [];
        }
      });
  }

  #table(table?: Element): Block[] {
    const textOf = (cell: Element): string =>
      isTrue(attribute(cell, "hMerge")) || isTrue(attribute(cell, "vMerge"))
        ? ""
        : onOneLine(this.#text(child(cell, "txBody"), []));
    return tableOf(children(table, "tr").map((row) => children(row, "tc").map(textOf)));
  }

  #listStyles(shape: Element): (Element | undefined)[] {
    const placeholder = placeholderOf(shape);
    if (!placeholder) return [];
    const [layout, master] = this.templates;
    const model = children(shapesOf(layout), "sp").find(
      (one) => placeholderOf(one) && attribute(placeholderOf(one), "idx") === attribute(placeholder, "idx"),
    );
    const isBody = /^(body|obj)$/.test(typeOf(shape) ?? "body");
    return [child(model, "txBody", "lstStyle"), isBody ? child(master?.xml, "txStyles", "bodyStyle") : undefined];
  }

  #text(body: Element | undefined, listStyles: (Element | undefined)[], heading = 0): Block[] {
    const counters: ({ key: string; count: number } | undefined)[] = [];
    return children(body, "p").flatMap((paragraph) => {
      const text = textOfRuns(children(paragraph).flatMap((run) => this.#runs(run)));
      if (!text.trim()) return [];
      const depth = levelOf(attribute(child(paragraph, "pPr"), "lvl"));
      const owners = [
        child(paragraph, "pPr"),
        ...[child(body, "lstStyle"), ...listStyles].map((style) => child(style, `lvl${depth + 1}pPr`)),
      ];
      const bullet = owners
        .flatMap((owner) => children(owner))
        .find((one) => /^bu(None|Char|Blip|AutoNum)$/.test(nameOf(one)));
      const [scheme, start = 1] = [attribute(bullet, "type"), attribute(bullet, "startAt")];
      // The count goes on over deeper items, and ends at any other.
      const [key, earlier] = [`${scheme} ${start}`, counters[depth]];
      const count = earlier?.key === key ? earlier.count + 1 : Number(start);
      counters.length = depth;
      counters[depth] = { key, count };
      const label = scheme
        ? labelOf(scheme, count)
        : bullet && nameOf(bullet) !== "buNone"
          ? bulletOf(attribute(bullet, "char"))
          : "";
      return paragraphOf(text, { heading, label, depth });
    });
  }

  #runs(run: Element): Run[] {
    const name = nameOf(run);
    if (name === "br") return [{ text: "\n" }];
    if (name === "m") return [{ text: children(run).map(officeEquation).join("") }];
    if (name === "AlternateContent") return children(preferredForm(run)).flatMap((one) => this.#runs(one));
    if (attribute(run, "type") === "slidenum") return [{ text: String(this.number) }];
    const properties = child(run, "rPr");
    const text = withSymbols(textIn(child(run, "t")), attribute(child(properties, "sym"), "typeface"), this.omissions);
    const baseline = Number.parseFloat(attribute(properties, "baseline") ?? "0");
    return [
      {
        text,
        position: baseline > 0 ? "raised" : baseline < 0 ? "lowered" : undefined,
        isStruck: /^(sng|dbl)/.test(attribute(properties, "strike") ?? ""),
      },
      { text: addressAfter(text, this.part.relations.get(relationId(child(properties, "hlinkClick")))?.target) },
    ];
  }
}

/** A hidden slide keeps its place, so that the others keep their numbers. */
export async function readSlides({ archive, path, omissions }: OfficeFile): Promise<string[]> {
  const main = await openPart(archive, path);
  const opened = new Map<string, Part>();
  async function template(of: Part | undefined, type: string): Promise<Part | undefined> {
    const [target] = of ? targetsOf(of.relations, type) : [];
    if (target && !opened.has(target)) opened.set(target, await openPart(archive, target));
    return opened.get(target ?? "");
  }
  const seen = new Set<Part>();
  const texts: string[] = [];
  for (const [at, entry] of children(child(main.xml, "sldIdLst")).entries()) {
    const slide = await openPart(archive, main.relations.get(relationId(entry))?.target);
    if (!isTrue(attribute(slide.xml, "show") ?? "1")) {
      texts.push(slideText(at + 1, paragraphOf(omissions.mark("hidden slide")), []));
      continue;
    }
    const number = at + Number(attribute(main.xml, "firstSlideNum") ?? 1);
    const layout = await template(slide, "slideLayout");
    const templates = [layout, await template(layout, "slideMaster")].filter((one) => one !== undefined);
    const blocks = new SlideReader(slide, omissions, number, templates).shapes(shapesOf(slide));
    // The fixed text of a template stands on each of its slides, and is given with the first.
    for (const [depth, one] of templates.entries()) {
      if (!isTrue(attribute([slide, layout][depth]?.xml, "showMasterSp") ?? "1")) break;
      if (seen.has(one)) continue;
      seen.add(one);
      blocks.push(
        ...new SlideReader(one, omissions, number).shapes(
          shapesOf(one),
          (shape) => !placeholderOf(shape) && nameOf(shape) !== "pic",
        ),
      );
    }
    const [notesPath] = targetsOf(slide.relations, "notesSlide");
    const notes = notesPath ? await openPart(archive, notesPath) : undefined;
    const spoken = notes
      ? new SlideReader(notes, omissions, number).shapes(
          shapesOf(notes),
          (shape) => (typeOf(shape) ?? "body") === "body",
        )
      : [];
    const comments = await archive.xml(targetsOf(slide.relations, "comments")[0]);
    const remarks = [...descendants(comments, "text"), ...descendants(comments, "txBody")].map(textIn);
    texts.push(slideText(at + 1, blocks, spoken, remarks));
  }
  return texts;
}
