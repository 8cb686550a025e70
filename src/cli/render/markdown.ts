import { createMarkdownStreamer, render } from "markdansi";
import { visible } from "../../base/text.ts";
import type { Output } from "../output.ts";
import type { Renderer } from "./answer.ts";

/** Kept from the renderer, which would turn `&#27;` into a real escape and drop the stars of `2*3*4`. */
const SHIELDS = { "&": "\ue000", "*": "\ue001" };

const columnsOf = ({ screen }: Output): number => screen?.columns || 80;

function renderBlock(markdown: string, columns: number): string {
  const indent = /^ */.exec(markdown)?.[0] ?? "";
  const shielded = markdown
    .trimStart()
    .replaceAll("&", SHIELDS["&"])
    .replace(/(?<=\w)\*(?=\w)/g, SHIELDS["*"]);
  const text = render(shielded, { width: columns - indent.length, color: !process.env.NO_COLOR, hyperlinks: false });
  return text
    .replaceAll(SHIELDS["&"], "&")
    .replaceAll(SHIELDS["*"], "*")
    .replace(/^(?=.)/gm, indent);
}

/** Shows each line as it comes, and draws it again as Markdown once it is whole. */
class MarkdownView {
  readonly #streamer = createMarkdownStreamer({
    render: (block) => renderBlock(block, columnsOf(this.stdout)),
    spacing: "single",
  });
  #line = "";
  #isInCode = false;

  constructor(private readonly stdout: Output) {}

  push(delta: string): void {
    for (const [index, piece] of delta.split("\n").entries()) {
      if (index > 0) this.#endLine();
      this.#line += piece;
      this.stdout.write(piece);
    }
  }

  end(): void {
    if (this.#line) this.#endLine();
    this.stdout.write(this.#streamer.finish());
    this.#streamer.reset();
    this.#isInCode = false;
  }

  #endLine(): void {
    const line = this.#line;
    this.#line = "";
    const rowsUp = Math.max(0, Math.ceil(Bun.stringWidth(line) / columnsOf(this.stdout)) - 1);
    const isFence = /^\s*```/.test(line);
    if (isFence) this.#isInCode = !this.#isInCode;
    // Code stays as it is, to be copied. A line that has scrolled off the screen cannot be drawn again.
    if (isFence || this.#isInCode || rowsUp >= (this.stdout.screen?.rows || 24)) this.stdout.write("\n");
    else this.stdout.write(`\r${rowsUp > 0 ? `\x1b[${rowsUp}A` : ""}\x1b[J${this.#streamer.push(`${line}\n`)}`);
  }
}

export function renderMarkdown(stdout: Output): Renderer {
  const view = new MarkdownView(stdout);
  let step = 0;
  /** What has streamed since the last break. Code may put another answer in its place. */
  let shown = "";
  return (event) => {
    if (event.type === "text") {
      const isNew = event.step !== step && !event.final;
      if (isNew) view.end();
      const delta = shown && event.step === step ? event.delta : event.delta.replace(/^ +/, "");
      [step, shown] = [event.step, (isNew ? "" : shown) + event.delta];
      view.push(visible(delta));
    } else if (event.type !== "thinking") {
      view.end();
      if (event.type !== "result" || shown.trim().endsWith(event.text.trim())) return;
      view.push(visible(event.text));
      view.end();
    }
  };
}
