import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";

const sent = (box) => box.ollama.requests.at(-1).messages.at(-1).content;

/** Readers rebuild a missing table of offsets, so none is written. */
function pdf(...pages) {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...pages.flatMap((text, at) => {
      const content = text && `BT /F 12 Tf 20 700 Td (${text}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents ${5 + 2 * at} 0 R>>`,
        `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  return `%PDF-1.4\n${objects.map((body, at) => `${at + 1} 0 obj\n${body}\nendobj\n`).join("")}trailer\n<</Root 1 0 R>>\n%%EOF\n`;
}

test("a PDF's text is read from -f and from stdin, and a page with none is named", async () => {
  const box = sandbox();
  box.write("lease.pdf", pdf("The rent is 740.", "", "Pets are welcome."));
  const { stdout, stderr } = await box.run(["-q", "-f", "lease.pdf", "rent?"]);
  expect([stdout, stderr, sent(box)]).toEqual([
    "ok\n",
    expect.stringMatching(/1 page with no text.*: 2\./),
    expect.stringMatching(/740\..*Pets/s),
  ]);
  await box.run(["rent?"], { input: pdf("The rent is 810.") });
  expect(sent(box)).toContain("The rent is 810.");
});

test("a passage of a PDF is cited by its page", async () => {
  const box = sandbox(["ok"], { task: "fact" });
  const pages = Array.from({ length: 200 }, (_, at) =>
    at === 41 ? "The deposit is 900." : "Nothing of note stands on this sheet of paper.",
  );
  await box.run(["--num-ctx", "2048", "how much deposit?"], { input: pdf(...pages) });
  expect(sent(box)).toContain("[page 42]\nThe deposit is 900.");
});

test.each([
  [pdf("", ""), "no text, such as a scan"],
  ["%PDF-1.4\nnothing more", "is a PDF that cannot be read"],
])("a PDF that gives no text is exit 2", async (input, message) => {
  expect(await sandbox().run(["summarize"], { input })).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

const PAGE = `<!DOCTYPE html><html><head><title>Shop</title><style>${"p{color:red}".repeat(100)}</style><script>track()</script></head>
<body><h1>Hours</h1><p>Open 9&ndash;17. <a href="/map">Find us</a></p></body></html>`;

test.each([
  ["what is this?", "overview", "<input>\nShop\n\n\nHours\n\nOpen 9–17. Find us\n</input>"],
  ["list the links", "every", "Find us [/map]"],
  ["fix the typos", "rewrite", '<a href="/map">'],
  ["hm", "nothing that is offered", '<a href="/map">'],
  ["is the markup valid?", "fact", "<script>track()</script>"],
])("for %j, taken as %s, a web page is sent as %j", async (prompt, task, text) => {
  const box = sandbox(["ok"], { task });
  await box.run([prompt], { input: PAGE });
  expect(sent(box)).toContain(text);
});

test("a folder gives its texts and PDFs, keeps its secrets, and names what it cannot read", async () => {
  const box = sandbox();
  const files = {
    "a.txt": "alpha",
    "deep/b.pdf": pdf("beta"),
    ".env": "secret",
    "tls.key": "secret",
    "node_modules/c.js": "secret",
    "d.bin": "\0\0",
  };
  for (const [name, text] of Object.entries(files)) box.write(`docs/${name}`, text);
  const { stderr } = await box.run(["-q", "-f", "docs", "summarize"]);
  expect(sent(box)).toBe(
    '<input name="docs/a.txt">\nalpha\n</input>\n\n<input name="docs/deep/b.pdf">\nbeta\n</input>\n\nsummarize',
  );
  expect(stderr).toContain("1 file with no text that can be read: docs/d.bin");
});

test("a folder with nothing to read is exit 2", async () => {
  const box = sandbox();
  box.write("docs/.env", "secret");
  expect(await box.run(["-f", "docs", "summarize"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("holds no text"),
  });
});
