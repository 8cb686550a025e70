import { packageOf, relations, xlsx, zipped } from "../../bench/support/documents.ts";
import { fileReadingOf } from "../../src/config/file-reading.ts";
import { readDocument } from "../../src/input/files.ts";

export { pdf, pptx, relations, textShape, xlsx } from "../../bench/support/documents.ts";

export const paragraph = (text, properties = "") =>
  `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

export function docx(body, more = {}) {
  const namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  return zipped({
    ...packageOf("word/document.xml", "wordprocessingml.document"),
    "word/_rels/document.xml.rels": relations(
      ["numbering", "styles", "footnotes", "header"].map((type) => [type, `${type}.xml`]),
    ),
    "word/document.xml": `<w:document ${namespace}><w:body>${body}</w:body></w:document>`,
    "word/numbering.xml": `<w:numbering ${namespace}><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
    ...more,
  });
}

/** `kind` is `text`, `spreadsheet` or `presentation`. */
export const openDocument = (kind, body, styles = "") =>
  zipped({
    mimetype: `application/vnd.oasis.opendocument.${kind}`,
    "content.xml": `<office:document-content><office:automatic-styles>${styles}</office:automatic-styles><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
  });

/** What a file with these bytes and the name `f` is read as. */
export async function partsOf(bytes) {
  const notices = [];
  const reading = fileReadingOf(
    {},
    { notice: (_code, text) => notices.push(text), signal: new AbortController().signal },
  );
  return { parts: await readDocument(new Blob([bytes]), "f", reading), notices: notices.join("\n") };
}

export function mail(subject, text, attachments = {}) {
  const part = (headers, content) =>
    `--b\r\n${headers}\r\nContent-Transfer-Encoding: base64\r\n\r\n${Buffer.from(content).toBase64()}\r\n`;
  return [
    `Received: by mx.example.org\r\nFrom: shop@example.org\r\nSubject: =?UTF-8?B?${Buffer.from(subject).toBase64()}?=\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n`,
    part("Content-Type: text/plain; charset=utf-8", text),
    ...Object.entries(attachments).map(([name, content]) =>
      part(`Content-Type: application/octet-stream\r\nContent-Disposition: attachment; filename="${name}"`, content),
    ),
    "--b--\r\n",
  ].join("");
}

export const mbox = (...mails) =>
  mails.map((one) => `From shop@example.org Mon Jan  5 09:00:00 2026\n${one}\n`).join("");

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

/** Two files with a hidden word and a hidden row, which 0.3.0 read. */
export const PARTLY_HIDDEN = {
  "lease.docx": docx(
    paragraph("Lease") +
      "<w:p><w:r><w:t>Rent is due</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t> soon</w:t></w:r></w:p>" +
      paragraph("No pets"),
  ),
  "orders.xlsx": xlsx({
    Orders: [
      ["item", ""],
      ["pump", ""],
      ["seal", ' hidden="1"'],
      ["hose", ""],
    ]
      .map(([item, hidden]) => `<row${hidden}><c t="inlineStr"><is><t>${item}</t></is></c></row>`)
      .join(""),
  }),
};
