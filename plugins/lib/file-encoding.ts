// A file's text, and the way back to its own bytes.
import { isUtf8 } from "node:buffer";

export interface Decoded {
  text: string;
  encode(text: string): Buffer;
}

/** In bytes that are read as Latin-1: one character of UTF-8, or else one byte above ASCII. */
const HIGH_BYTES = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
/** Characters for private use stand in for the bytes that are no UTF-8. */
const STRAY_BASE = 0x10fe00;
const STRAY = /([\u{10fe80}-\u{10feff}])/u;

function asUtf16(bytes: Buffer, isBigEndian: boolean): Decoded {
  const ordered = (units: Buffer): Buffer => (isBigEndian ? Buffer.from(units).swap16() : units);
  return {
    text: ordered(bytes).toString("utf16le"),
    encode: (text) => ordered(Buffer.from(text.replace(/^\ufeff?/, "\ufeff"), "utf16le")),
  };
}

function asDamagedUtf8(latin1: string): Decoded {
  const text = latin1.replace(HIGH_BYTES, (found) => {
    const bytes = Buffer.from(found, "latin1");
    const isWhole = isUtf8(bytes) && !STRAY.test(bytes.toString());
    return isWhole ? bytes.toString() : String.fromCodePoint(...[...bytes].map((byte) => STRAY_BASE + byte));
  });
  const bytesOf = (piece: string, at: number): Buffer =>
    at % 2 === 0 ? Buffer.from(piece) : Buffer.of((piece.codePointAt(0) as number) - STRAY_BASE);
  return { text, encode: (text) => Buffer.concat(text.split(STRAY).map(bytesOf)) };
}

function asWindows1252(bytes: Buffer): Decoded {
  const decoder = new TextDecoder("windows-1252");
  const text = decoder.decode(bytes);
  const characters = decoder.decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  // Without an accented letter in a word, nothing shows which encoding the file has.
  const isSure = /[a-z][À-ÖØ-öø-þ]|[À-ÖØ-öø-þ][a-z]/.test(text);
  function byteOf(character: string): string {
    if (!characters.includes(character) || !(isSure || text.includes(character)))
      throw new Error(`The file is not in UTF-8, so ${character} cannot be written to it. Convert it with iconv.`);
    return String.fromCharCode(characters.indexOf(character));
  }
  return { text, encode: (changed) => Buffer.from(changed.replace(/\P{ASCII}/gu, byteOf), "latin1") };
}

/** Whatever the encoding, the bytes that an edit does not touch are written back as they were. */
export function decodeFile({ buffer, byteOffset, length }: Uint8Array): Decoded {
  const bytes = Buffer.from(buffer, byteOffset, length);
  const mark = bytes.toString("hex", 0, 2);
  if (/^(fffe|feff)$/.test(mark) && bytes.length % 2 === 0) return asUtf16(bytes, mark === "feff");
  if (isUtf8(bytes)) return { text: bytes.toString(), encode: (text) => Buffer.from(text) };
  const latin1 = bytes.toString("latin1");
  const balance = latin1.matchAll(HIGH_BYTES).reduce((sum, [found]) => sum + (found.length > 1 ? 1 : -1), 0);
  return balance >= 0 ? asDamagedUtf8(latin1) : asWindows1252(bytes);
}
