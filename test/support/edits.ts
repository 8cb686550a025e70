/** What editors and shells do to a file of lines. */
export const EDITS = {
  "no last newline": (text) => text.trimEnd(),
  "a BOM and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "blank lines": (text) => `\n${text.replaceAll("\n", "\n \n")}`,
  "UTF-16": (text) => Buffer.from(`\ufeff${text}\r\n`, "utf16le"),
};
