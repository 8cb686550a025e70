// The paragraphs and tables of one part of a Word document: its body, a header, or its notes.
import type { Part } from "./archive.ts";
import { officeEquation } from "./equation.ts";
import { graphicOf } from "./graphics.ts";
import type { Numbering } from "./numbering.ts";
import type { Omissions } from "./omissions.ts";
import { checkBox, withSymbols } from "./symbols.ts";
import {
  addressAfter,
  type Block,
  emptyCells,
  type Look,
  levelOf,
  onOneLine,
  paragraphOf,
  type Run,
  tableOf,
  textOfRuns,
} from "./text.ts";
import { inherited, type WordStyles } from "./word-styles.ts";
import {
  attribute,
  child,
  children,
  type Element,
  isOn,
  nameOf,
  preferredForm,
  relationId,
  textIn,
  valueAt,
} from "./xml.ts";

/** What the parts of a document share. */
export interface WordDocument {
  styles: WordStyles;
  numbering: Numbering;
  omissions: Omissions;
  /** Gives what stands in the text for a footnote, an endnote or a comment. */
  refer(kind: string, id?: string): string;
}

interface Paragraph {
  styles: Element[];
  runs: Run[];
  /** Its text boxes and charts, which follow it. */
  floats: Block[];
  hasHiddenText?: boolean;
}

const CHARACTERS = new Map(Object.entries({ tab: "\t", ptab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" }));
/** In half points. Text is moved by less only to line it up. */
const LEAST_SHIFT = 6;
const POSITIONS = new Map<string | undefined, Look["position"]>([
  ["superscript", "raised"],
  ["subscript", "lowered"],
]);

/** The elements of a name, also inside content controls and tracked insertions. */
const within = (parent: Element, name: string): Element[] =>
  children(parent).flatMap((one) =>
    nameOf(one) === name ? one : /^(sdt|sdtContent|customXml|ins)$/.test(nameOf(one)) ? within(one, name) : [],
  );

/** A check box or a drop-down list keeps its state in the start of its field. */
function formValue(data?: Element): string {
  const [box, list] = [child(data, "checkBox"), child(data, "ddList")];
  if (box) return checkBox(isOn(child(box, "checked") ?? child(box, "default")));
  const chosen = Number(valueAt(list, "result") ?? valueAt(list, "default") ?? 0);
  return attribute(children(list, "listEntry")[chosen], "val") ?? "";
}

export class WordBody {
  /** The fields that are open, the innermost last. One may run over several paragraphs. */
  readonly #fields: { code: string; result?: string }[] = [];

  constructor(
    private readonly part: Part,
    private readonly document: WordDocument,
  ) {}

  blocks(parent?: Element): Block[] {
    return children(parent).flatMap((element) => this.block(element));
  }

  block(element: Element): Block[] {
    switch (nameOf(element)) {
      case "p":
        return this.#paragraph(element);
      case "tbl":
        return tableOf(within(element, "tr").map((row) => this.#row(row)));
      case "altChunk":
        return paragraphOf(this.document.omissions.mark("embedded file"));
      case "AlternateContent":
        return this.blocks(preferredForm(element));
      case "del":
      case "moveFrom":
        return [];
      default:
        return this.blocks(element);
    }
  }

  #row(row: Element): string[] {
    if (child(row, "trPr", "del")) {
      this.document.omissions.add("tracked deletion");
      return [];
    }
    const cells = within(row, "tc").flatMap((cell) => [
      onOneLine(this.blocks(cell)),
      ...emptyCells(Number(valueAt(cell, "tcPr", "gridSpan")) - 1),
    ]);
    return [...emptyCells(Number(valueAt(row, "trPr", "gridBefore"))), ...cells];
  }

  #paragraph(element: Element): Block[] {
    const { styles, numbering, omissions } = this.document;
    const id = valueAt(element, "pPr", "pStyle") ?? styles.usual;
    const paragraph: Paragraph = { styles: styles.chain(id), runs: [], floats: [] };
    this.#inline(element, paragraph);
    if (paragraph.hasHiddenText) omissions.add("hidden passage");
    const text = textOfRuns(paragraph.runs);
    const end = child(element, "pPr", "rPr");
    const isGone =
      child(end, "del") ||
      child(end, "moveFrom") ||
      isOn(inherited([child(element, "pPr"), ...paragraph.styles], "rPr", "vanish"));
    if (!text.trim() && (isGone || child(element, "pPr", "sectPr"))) return paragraph.floats;
    const setting = (name: string): string | undefined =>
      attribute(inherited([element, ...paragraph.styles], "pPr", "numPr", name), "val");
    const list = setting("numId");
    const depth = levelOf(
      valueAt(element, "pPr", "numPr", "ilvl") ?? numbering.depthOfStyle(list, id) ?? setting("ilvl"),
    );
    const outline = { heading: styles.headingOf(element, id), label: numbering.next(list, depth), depth };
    return [...paragraphOf(text, outline), ...paragraph.floats];
  }

  #inline(parent: Element | undefined, paragraph: Paragraph): void {
    const { runs } = paragraph;
    for (const element of children(parent)) {
      const name = nameOf(element);
      if (name === "r") this.#run(element, paragraph);
      else if (name === "oMath" || name === "oMathPara") runs.push({ text: officeEquation(element) });
      else if (name === "del") this.document.omissions.add("tracked deletion");
      else if (name === "AlternateContent") this.#inline(preferredForm(element), paragraph);
      else if (name !== "moveFrom" && !name.endsWith("Pr")) {
        const start = runs.length;
        this.#inline(element, paragraph);
        if (name === "hyperlink")
          runs.push({
            text: addressAfter(textOfRuns(runs.slice(start)), this.part.relations.get(relationId(element))?.target),
          });
      }
    }
  }

  #run(run: Element, paragraph: Paragraph): void {
    const owners = [run, ...this.document.styles.chain(valueAt(run, "rPr", "rStyle")), ...paragraph.styles];
    const property = (name: string): Element | undefined => inherited(owners, "rPr", name);
    const shift = Number(attribute(property("position"), "val"));
    const shifted = shift >= LEAST_SHIFT ? "raised" : shift <= -LEAST_SHIFT ? "lowered" : undefined;
    const position = POSITIONS.get(attribute(property("vertAlign"), "val")) ?? shifted;
    const isStruck = isOn(property("strike")) || isOn(property("dstrike"));
    const isHidden = isOn(property("vanish"));
    for (const element of children(run)) {
      const name = nameOf(element);
      const field = this.#fields.at(-1);
      const given = name === "fldChar" ? this.#fieldMark(element) : undefined;
      if (name === "instrText" && field) field.code += textIn(element);
      else if (given === undefined && this.#fields.some(({ result }) => result === undefined)) continue;
      else if (isHidden && name !== "commentReference") paragraph.hasHiddenText ||= name === "t";
      else if (name === "t") {
        const text = withSymbols(textIn(element), attribute(property("rFonts"), "ascii"), this.document.omissions);
        if (field) field.result += text;
        paragraph.runs.push({ text, position, isStruck });
      } else paragraph.runs.push({ text: given ?? this.#special(element, paragraph) });
    }
  }

  /** A field has a code, which is not shown, and then its result. */
  #fieldMark(mark: Element): string {
    const [type, field] = [attribute(mark, "fldCharType"), this.#fields.at(-1)];
    if (type === "begin") {
      this.#fields.push({ code: "" });
      return formValue(child(mark, "ffData"));
    }
    if (type === "separate" && field) field.result = "";
    if (type !== "end" || !field) return "";
    this.#fields.pop();
    const { code, result } = field;
    if (!result && /^\s*(EQ|SYMBOL|AUTONUM\w*|LISTNUM|MACROBUTTON|=)/i.test(code))
      return this.document.omissions.mark("field", code);
    return addressAfter(result ?? "", /^\s*HYPERLINK\s+"([^"]*)"/.exec(code)?.[1]);
  }

  #special(element: Element, paragraph: Paragraph): string {
    const { omissions, refer } = this.document;
    const name = nameOf(element);
    switch (name) {
      case "sym":
        return withSymbols(
          String.fromCharCode(0xf000 | Number.parseInt(attribute(element, "char") ?? "", 16)),
          attribute(element, "font"),
          omissions,
        );
      case "footnoteReference":
      case "endnoteReference":
      case "commentReference":
        return refer(name.replace("Reference", ""), attribute(element, "id"));
      case "ruby":
        this.#inline(child(element, "rubyBase"), paragraph);
        return "";
      case "object":
        return omissions.mark("embedded object", attribute(child(element, "OLEObject"), "ProgID"));
      case "drawing":
      case "pict":
      case "AlternateContent":
        return this.#drawing(element, paragraph.floats);
      default:
        return CHARACTERS.get(name) ?? "";
    }
  }

  /** Gives the marks of its pictures, and adds its texts to `floats`. */
  #drawing(element: Element | undefined, floats: Block[], description?: string): string {
    if (!element) return "";
    const name = nameOf(element);
    const own = attribute(child(element, "docPr"), "descr") ?? description;
    if (name === "pic" || name === "imagedata") return this.document.omissions.mark("picture", own);
    if (name === "t") return textIn(element);
    if (name === "AlternateContent") return this.#drawing(preferredForm(element), floats, own);
    if (name === "txbxContent") floats.push(...this.blocks(element));
    else if (name === "textpath") floats.push(...paragraphOf(attribute(element, "string") ?? ""));
    else if (child(element, "chart") || child(element, "relIds"))
      floats.push(...graphicOf(element, this.part, this.document.omissions, own));
    else
      return children(element)
        .map((inner) => this.#drawing(inner, floats, own))
        .join("");
    return "";
  }
}
