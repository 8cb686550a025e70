// The lines of a stream as their own bytes, for printing a record exactly as it came.
import { StringDecoder } from "node:string_decoder";

export class RawLines {
  /** Each of these keeps every byte, whatever the text's real encoding. */
  #encoding: "latin1" | "utf16le" = "latin1";
  #end = /\n/g;
  #text = "";
  #at = 0;
  #taken = 0;
  /** It belongs to the whole text, and not to its first line. */
  bom = new Uint8Array();

  /** `ends` are those that the reader of the text knows: CR and LF, NUL, or both. */
  constructor(private readonly ends: { breaks: boolean; nul: boolean }) {}

  /** Passes the bytes on, and keeps them. A CR waits for what follows it, since an LF would belong to its line. */
  async *tap(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let decoder: StringDecoder | undefined;
    let held = Buffer.alloc(0);
    for await (const chunk of bytes) {
      held = Buffer.concat([held, chunk]);
      if (!decoder && held.length < 3 && (held[0] ?? 0xff) >= 0xef) continue;
      decoder ??= this.#open(held);
      const width = this.#encoding === "latin1" ? 1 : 2;
      let length = held.length - (held.length % width);
      while (length > 0 && this.ends.breaks && /^(00)?0d(00)?$/.test(held.toString("hex", length - width, length)))
        length -= width;
      yield this.#keep(held.subarray(0, length), decoder);
      held = held.subarray(length);
    }
    yield this.#keep(held, decoder ?? this.#open(held));
  }

  /** The lines after those that were taken, up to this one, which counts from 1. */
  takeTo(line: number): Uint8Array {
    const start = this.#at;
    for (; this.#taken < line && this.#at < this.#text.length; this.#taken++) {
      this.#end.lastIndex = this.#at;
      this.#at = this.#end.test(this.#text) ? this.#end.lastIndex : this.#text.length;
    }
    return Buffer.from(this.#text.slice(start, this.#at), this.#encoding);
  }

  #keep(bytes: Buffer, decoder: StringDecoder): Buffer {
    const text = this.#text + decoder.write(bytes);
    [this.#text, this.#at] = [text.slice(this.#at), 0];
    return bytes;
  }

  #open(opening: Buffer): StringDecoder {
    const [mark = ""] = /^(efbbbf|fffe|feff)/.exec(opening.toString("hex", 0, 3)) ?? [];
    this.bom = Uint8Array.fromHex(mark);
    if (mark.length === 4) this.#encoding = "utf16le";
    this.#at = mark.length === 4 ? 1 : mark.length / 2;
    const [cr, lf] = mark === "feff" ? ["\u0d00", "\u0a00"] : ["\r", "\n"];
    const ends = [this.ends.breaks && `${cr}{0,8}${lf}|${cr}`, this.ends.nul && "\0"];
    this.#end = new RegExp(ends.filter(Boolean).join("|"), "g");
    return new StringDecoder(this.#encoding);
  }
}
