// A Word document: its headers, body, notes and footers, with tracked changes as if accepted.
import { breathe } from "#plugin-api";
import { openPart, targetsOf } from "./archive.ts";
import type { OfficeFile } from "./index.ts";
import { Numbering, wordNumeral } from "./numbering.ts";
import { type Block, onOneLine, textOfBlocks } from "./text.ts";
import { WordBody, type WordDocument } from "./word-body.ts";
import { WordStyles } from "./word-styles.ts";
import { attribute, child, children, descendants, type Element, isOn, relationId, valueAt } from "./xml.ts";

export async function readWord({ archive, path, omissions, ctx }: OfficeFile): Promise<string> {
  const main = await openPart(archive, path);
  const related = (type: string): Promise<Element | undefined> => archive.xml(targetsOf(main.relations, type)[0]);
  const settings = await related("settings");
  const body = child(main.xml, "body");
  const sections = descendants(body, "sectPr");
  const references: Record<string, [id: string | undefined, label: string][]> = {
    footnote: [],
    endnote: [],
    comment: [],
  };
  const document: WordDocument = {
    styles: new WordStyles(await related("styles")),
    numbering: new Numbering(await related("numbering")),
    omissions,
    refer(kind, id) {
      const earlier = references[kind] ?? [];
      const setting = (name: string): string | undefined =>
        valueAt(sections.at(-1), `${kind}Pr`, name) ?? valueAt(settings, `${kind}Pr`, name);
      const number = wordNumeral(
        earlier.length + Number(setting("numStart") ?? 1),
        setting("numFmt") ?? (kind === "endnote" ? "lowerRoman" : ""),
      );
      const label = `[${kind} ${number}]`;
      earlier.push([id, label]);
      return label;
    },
  };

  const blocks: Block[][] = [];
  const reader = new WordBody(main, document);
  for (const [at, element] of children(body).entries()) {
    if (at % 256 === 0) await breathe(ctx.signal);
    blocks.push(reader.block(element));
  }

  for (const [kind, made] of Object.entries(references)) {
    const [target] = targetsOf(main.relations, `${kind}s`);
    if (!target || made.length === 0) continue;
    const part = await openPart(archive, target);
    const notes = new Map(children(part.xml).map((note) => [attribute(note, "id"), note]));
    for (const [id, label] of [...made]) {
      const author = attribute(notes.get(id), "author");
      blocks.push([
        {
          text: `${label} ${author ? `${author}: ` : ""}${onOneLine(new WordBody(part, document).blocks(notes.get(id)))}`,
        },
      ]);
    }
  }

  /** Each different one once. Those for a first or an even page count only where they are switched on. */
  async function margins(kind: string): Promise<Block[]> {
    const isUsed = (type: string | undefined): boolean =>
      type === "first"
        ? sections.some((one) => isOn(child(one, "titlePg")))
        : type !== "even" || isOn(child(settings, "evenAndOddHeaders"));
    const used = sections
      .flatMap((one) => children(one, `${kind}Reference`))
      .filter((one) => isUsed(attribute(one, "type")));
    const texts = new Set<string>();
    for (const id of new Set(used.map(relationId))) {
      const part = await openPart(archive, main.relations.get(id)?.target);
      texts.add(onOneLine(new WordBody(part, document).blocks(part.xml)));
    }
    return [...texts].filter(Boolean).map((text) => ({ text: `[page ${kind}] ${text}` }));
  }
  return textOfBlocks([...(await margins("header")), ...blocks.flat(), ...(await margins("footer"))]);
}
