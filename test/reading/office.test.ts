import { expect, test } from "bun:test";
import { zipSync } from "fflate";
import { packageOf } from "../../bench/support/documents.ts";
import { docx, openDocument, paragraph, partsOf, pdf, pptx, relations, textShape } from "../support/documents.ts";
import { sandbox } from "../support/sandbox.ts";

const run = (text, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
const p = (...runs) => `<w:p>${runs.join("")}</w:p>`;
const item = (text, list, level = 0) =>
  paragraph(text, `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>`);
const mark = (type, data = "") => `<w:r><w:fldChar w:fldCharType="${type}">${data}</w:fldChar></w:r>`;
const field = (code, result) =>
  `${mark("begin")}<w:r><w:instrText>${code}</w:instrText></w:r>${mark("separate")}${result}${mark("end")}`;
const level = (at, format, text) =>
  `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
const math = (text) => `<m:r><m:t>${text}</m:t></m:r>`;
const box = `<w:txbxContent>${paragraph("Boxed")}</w:txbxContent>`;
const PARTS = {
  "word/numbering.xml": `<w:numbering><w:abstractNum w:abstractNumId="0">${level(0, "decimal", "%1.")}${level(1, "decimal", "%1.%2")}${level(2, "lowerLetter", "(%3)")}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num></w:numbering>`,
  "word/styles.xml": `<w:styles><w:style w:styleId="Kop1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
    <w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style><w:style w:styleId="Aside"><w:basedOn w:val="Secret"/></w:style></w:styles>`,
  "word/footnotes.xml": `<w:footnotes><w:footnote w:id="9">${paragraph("Net of tax.")}</w:footnote></w:footnotes>`,
  "word/header.xml": `<w:hdr>${paragraph("Draft 3")}</w:hdr>`,
};

test.each([
  [
    item("Rent", 1) +
      paragraph("Due monthly.") +
      item("Pets", 1) +
      item("Dogs", 1, 1) +
      item("small", 1, 2) +
      item("Cats", 1, 1) +
      item("any", 1, 2),
    "1. Rent\n\nDue monthly.\n\n2. Pets\n  2.1 Dogs\n    (a) small\n  2.2 Cats\n    (a) any",
  ],
  [item("a", 1) + item("b", 2) + item("c", 2), "1. a\n7. b\n8. c"],
  [paragraph("Rent", '<w:pStyle w:val="Kop1"/>').repeat(2), "# 1. Rent\n\n# 2. Rent"],
  [
    p(run("The rent is "), `<w:fldSimple w:instr="MERGEFIELD rent">${run("900")}</w:fldSimple>`, run(" euros")),
    "The rent is 900 euros",
  ],
  [p(field(`IF </w:instrText></w:r>${field("REF a", run("5"))}<w:r><w:instrText> = 5`, run("yes"))), "yes"],
  [
    p(
      mark("begin", "<w:ffData><w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox></w:ffData>"),
      mark("end"),
      run(" Pets"),
    ),
    "☒ Pets",
  ],
  [
    p('<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>', run(" 5 \uf06dg", '<w:rFonts w:ascii="Symbol"/>')),
    "☐ 5 μg",
  ],
  [
    p(
      run("10"),
      run("6", '<w:vertAlign w:val="superscript"/>'),
      run(" of CO"),
      run("2", '<w:vertAlign w:val="subscript"/>'),
    ),
    "10⁶ of CO₂",
  ],
  [
    p(run("Add 3 "), `<m:oMath><m:f><m:num>${math(1)}</m:num><m:den>${math("n+2")}</m:den></m:f></m:oMath>`),
    "Add 3 (1/(n+2))",
  ],
  [
    p(
      run("See"),
      `<w:r><mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:r>`,
    ),
    "See\n\nBoxed",
  ],
  [p(run("64 m"), run("2", '<w:position w:val="8"/>'), run(" net", '<w:position w:val="1"/>')), "64 m² net"],
  [p(run("900"), '<w:r><w:footnoteReference w:id="9"/></w:r>'), "900[footnote 1]\n\n[footnote 1] Net of tax."],
  [`${paragraph("Hi")}<w:sectPr><w:headerReference r:id="r3"/></w:sectPr>`, "[page header] Draft 3\n\nHi"],
  [p(run("Pay 900"), run(" or 800", '<w:rStyle w:val="Aside"/>')), "Pay 900", "1 hidden passage"],
  [p("<w:del><w:r><w:delText>8</w:delText></w:r></w:del>", `<w:ins>${run("9")}</w:ins>`), "9", "1 tracked deletion"],
  [
    p(
      run("Plan: "),
      '<w:r><w:drawing><wp:inline><wp:docPr descr="Two rooms"/><pic:pic/></wp:inline></w:drawing></w:r>',
    ),
    "Plan: [picture: Two rooms]",
    "1 picture",
  ],
])("Word document %# is read as it is shown", async (...[body, text, left]) => {
  const { parts, notices } = await partsOf(docx(body, PARTS));
  expect([parts[0].text, notices]).toEqual([`${text}\n`, left ? `Left out of f: ${left}.` : ""]);
});

const ODT_STYLES = `<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="I" style:num-suffix="."/><text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/></text:list-style>
  <style:style style:name="Up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
  <style:style style:name="Off" style:family="text"><style:text-properties text:display="none"/></style:style>
  <style:style style:name="Skip" style:family="drawing-page"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>`;
const line = (text) => `<text:p>${text}</text:p>`;
const list = (content, more = "") =>
  `<text:list text:style-name="L" ${more}><text:list-item>${content}</text:list-item></text:list>`;
const frame = (text) => `<draw:frame><draw:text-box>${line(text)}</draw:text-box></draw:frame>`;

test("an OpenDocument text has its numbers, notes and raised text, and no hidden text", async () => {
  const note = `<text:note><text:note-citation>1</text:note-citation><text:note-body>${line("Net.")}</text:note-body></text:note>`;
  const body =
    list(line("Rent")) +
    line(
      `40 m<text:span text:style-name="Up">2</text:span><text:span text:style-name="Off">secret</text:span>${note}`,
    ) +
    list(line("Pets") + list(line("Dogs")), 'text:continue-numbering="true"');
  const { parts, notices } = await partsOf(openDocument("text", body, ODT_STYLES));
  expect([parts[0].text, notices]).toEqual([
    "I. Rent\n\n40 m²[footnote 1]\n\nII. Pets\n  II.a Dogs\n\n[footnote 1] Net.\n",
    "Left out of f: 1 hidden passage.",
  ]);
});

const slide = (shapes, attributes = "") => `<sld ${attributes}><cSld><spTree>${shapes}</spTree></cSld></sld>`;

test.each([
  [
    "PowerPoint",
    pptx([textShape("Welcome"), "", textShape("The budget is 4,200 euros.")], {
      "ppt/slides/1.xml": slide(textShape("secret"), 'show="0"'),
      "ppt/slides/_rels/2.xml.rels": relations([["notesSlide", "../notes.xml"]]),
      "ppt/notes.xml": slide(textShape("Ask Kim.")),
    }),
  ],
  [
    "OpenDocument",
    openDocument(
      "presentation",
      `<draw:page>${frame("Welcome")}</draw:page><draw:page draw:style-name="Skip">${frame("secret")}</draw:page>
      <draw:page>${frame("The budget is 4,200 euros.")}<presentation:notes>${frame("Ask Kim.")}</presentation:notes></draw:page>`,
      ODT_STYLES,
    ),
  ],
])("the slides of %s come with their notes, and are the places of sources", async (_kind, input) => {
  const shell = sandbox(["The budget is 4,200 euros."]);
  const { result } = await shell.json(["what is the budget?"], { input });
  expect(shell.ollama.requests[0].messages.at(-1).content.replaceAll("\f", "")).toContain(
    "[slide 1]\nWelcome\n\n[slide 2]\n[hidden slide]\n\n[slide 3]\nThe budget is 4,200 euros.\n\n[speaker's notes] Ask Kim.",
  );
  expect(result.sources).toMatchObject([{ file: "stdin", slide: 3 }]);
});

test("a chart gives the figures that it draws", async () => {
  const points = (...values) => values.map((value, at) => `<pt idx="${at}"><v>${value}</v></pt>`).join("");
  const { parts } = await partsOf(
    pptx(['<graphicFrame><graphic><graphicData><chart r:id="r0"/></graphicData></graphic></graphicFrame>'], {
      "ppt/slides/_rels/0.xml.rels": relations([["chart", "/chart.xml"]]),
      "chart.xml": `<chartSpace><ser><tx><v>Share</v></tx><cat>${points("May", "June")}</cat><val><formatCode>0%</formatCode>${points(0.25, 0.4)}</val></ser></chartSpace>`,
    }),
  );
  expect(parts[0].text).toContain("|  | Share |\n| May | 25% |\n| June | 40% |");
});

test("an archive is what its directory says, whatever is stored first in it", async () => {
  const own = {
    ...packageOf("ppt/p.xml", "presentationml.presentation"),
    "ppt/p.xml": '<p><sldIdLst><sldId r:id="r0"/></sldIdLst></p>',
    "ppt/_rels/p.xml.rels": relations([["slide", "s.xml"]]),
    "ppt/s.xml": slide(textShape("outer")),
  };
  const outer = zipSync(
    {
      "a.docx": docx(paragraph("inner")),
      ...Object.fromEntries(Object.entries(own).map(([name, text]) => [name, Buffer.from(text)])),
    },
    { level: 0 },
  );
  expect((await partsOf(outer)).parts[0].text).toBe("[slide 1]\nouter\n");
  await expect(partsOf(zipSync({ "a.docx": docx(paragraph("inner")) }, { level: 0 }))).rejects.toThrow(
    "a zip archive of a kind that is not read",
  );
  await expect(
    partsOf(Buffer.from(Buffer.from(outer).toString("latin1").replace("outer", "other"), "latin1")),
  ).rejects.toThrow("ppt/s.xml is damaged");
});

test("a document with two bodies is refused", async () => {
  const twice = docx(paragraph("900"), { "word/Document.xml": "<document/>" });
  await expect(partsOf(twice)).rejects.toThrow("two different parts named word/document.xml");
});

test("what was typed onto a PDF's page is read", async () => {
  const typed = "/Annots[<</Type/Annot/Subtype/FreeText/Rect[20 600 200 620]/Contents(Paid on 3 May)>>]/MediaBox";
  expect((await partsOf(pdf("Bill").replace("/MediaBox", typed))).parts[0].text).toBe(
    "Bill\n[typed onto the page] Paid on 3 May\n",
  );
});

test("a mail's attachment is read in its own charset", async () => {
  const mail = `From: shop@example.org\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nHi\n--b\nContent-Type: text/csv; charset=iso-8859-1\nContent-Disposition: attachment; filename=a.csv\nContent-Transfer-Encoding: quoted-printable\n\nM=FCller\n--b--\n`;
  expect((await partsOf(mail)).parts[1].text.trim()).toBe("Müller");
});
