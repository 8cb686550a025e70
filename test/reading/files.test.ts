import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import * as fc from "fast-check";
import { messagesIn } from "../../plugins/formats/mail.ts";
import { SizeLimit } from "../../src/input/text.ts";
import { docx, mail, mbox, PNG, paragraph, pdf, xlsx } from "../support/documents.ts";
import { call, calls } from "../support/ollama.ts";
import { parseLines, sandbox } from "../support/sandbox.ts";

const sent = (box) => box.ollama.requests.at(-1).messages.at(-1).content;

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
  ["what is this?", "overview", "<input>\nShop\n\n# Hours\n\nOpen 9–17. Find us\n</input>"],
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
  const { stderr } = await box.run(["-q", "-f", "docs", "what?"]);
  expect(sent(box)).toBe(
    '<input name="docs/a.txt">\nalpha\n</input>\n\n<input name="docs/deep/b.pdf">\nbeta\n</input>\n\nwhat?',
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

const cell = (text, properties = "") => `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(text)}</w:tc>`;
const WORD = docx(
  paragraph("Terms", '<w:pStyle w:val="Heading1"/>') +
    paragraph("No pets", '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>') +
    `<w:tbl><w:tr>${cell("Flat", '<w:vMerge w:val="restart"/>')}${cell("In")}${cell("Out")}</w:tr><w:tr>${cell("", "<w:vMerge/>")}${cell("")}${cell("40")}</w:tr></w:tbl>`,
);
const BOOK = xlsx({
  Sales: [
    ["day", "item", "amount"],
    [{ day: 46027 }, "a, b", 0.1 + 0.2],
    [{ day: 46028.5 }, undefined, { xml: "<c><f>C2*10</f><v>3</v></c>" }],
  ],
});
const inTwoForms = (plain) =>
  [
    "From: shop@example.org\nMIME-Version: 1.0\nContent-Type: multipart/alternative; boundary=b\n",
    `Content-Type: text/plain\n\n${plain}`,
    "Content-Type: text/html\n\n<p>Please pay 740 by the third, as agreed on the phone last week.</p>\n--b--\n",
  ].join("\n--b\n");
const KINDS = [
  ["a Word file", WORD, "# Terms\n\n- No pets\n\n| Flat | In | Out |\n|  |  | 40 |"],
  ["a workbook", BOOK, 'day,item,amount\n2026-01-05,"a, b",0.3\n2026-01-06 12:00:00,,3'],
  ["a workbook with no addresses", xlsx({ A: "<row><c><v>1</v></c><c/><c><v>3</v></c></row>" }), "1,,3"],
  ["a mail", mail("Grüße", "Die Größe ist 5."), "From: shop@example.org\nSubject: Grüße\n\nDie Größe ist 5."],
  ["a mail's attachment", mail("Bill", "See there.", { "bill.pdf": pdf("You owe 12.") }), "You owe 12."],
  ["a mail whose plain part is a stub", inTwoForms("Open this in a browser."), "pay 740 by the third"],
  ["a mail with its text in both forms", inTwoForms("Plainly: please pay 740 by the third, as agreed."), "Plainly"],
  ["a PDF in Chinese", pdf("<79df91d1>"), "租金"],
  ["a packed PDF", Bun.gzipSync(pdf("You owe 13.")), "You owe 13."],
  ["two packed texts in a row", Buffer.concat([Bun.gzipSync("one\n"), Bun.gzipSync("two\n")]), "one\ntwo"],
];

test.each(KINDS)(
  "%s is the same on stdin, with -f, in a folder, in a batch and through --dir",
  async (_kind, bytes, text) => {
    const box = sandbox();
    box.write("in/file", bytes);
    for (const [flags, input] of [
      [[], bytes],
      [["-f", "in/file"]],
      [["-f", "in"]],
      [["--each", "--input", "files"], "in/file\n"],
    ]) {
      const { code, stderr } = await box.run([...flags, "what is it?"], { input });
      expect([code, stderr, sent(box)]).toEqual([0, stderr, expect.stringContaining(text)]);
    }
    const tools = sandbox([calls(call("read_file", { path: "file" })), "ok"]);
    tools.write("in/file", bytes);
    await tools.run(["--dir", "in", "what is it?"]);
    expect(sent(tools)).toContain(text);
  },
);

test("a picture is known by its bytes, and a text by its own", async () => {
  const box = sandbox(["ok"], { models: { tiny: { capabilities: ["completion", "vision"] } } });
  await box.run(["what is it?"], { input: PNG });
  expect(box.ollama.requests[0].messages.at(-1).images).toEqual([PNG.toBase64()]);
  box.write("note.png", "hello");
  await box.run(["-f", "note.png", "what is it?"]);
  expect(sent(box)).toContain("hello");
});

test("an empty cell of a PDF's table moves no other, also on a later page with no heading", async () => {
  const box = sandbox();
  const row = (y, ...cells) => cells.flatMap((text, at) => (text ? [[20 + 150 * at, y, text]] : []));
  const first = [
    ...row(700, "Name", "Paid out", "Paid in"),
    ...row(685, "Kim", "40.00"),
    ...row(670, "Kim", "", "40.00"),
  ];
  await box.run(["who?"], { input: pdf(first, [...row(700, "Lu", "", "7.00"), ...row(685, "Bo", "", "8.00")]) });
  expect(sent(box)).toContain(
    "| Name | Paid out | Paid in |\n| Kim | 40.00 |  |\n| Kim |  | 40.00 |\n\f| Lu |  | 7.00 |",
  );
});

test("two columns of prose are read one after the other", async () => {
  const box = sandbox();
  const column = (x, word) => [700, 685].map((y) => [x, y, `the ${word} column has a long line at ${y}`]);
  await box.run(["what?"], { input: pdf([...column(20, "left"), ...column(320, "right")]) });
  expect(sent(box)).toMatch(/left.*700\nthe left.*685\nthe right.*700\n/);
});

test("each sheet is a table, and a sheet of notes does not stop a query", async () => {
  const rows = Array.from({ length: 300 }, (_, at) => [{ day: 46027 + at }, 1.125]);
  const input = xlsx({ Notes: [["Figures are net; ask first"]], Sales: [["Report"], [], ["day", "amount"], ...rows] });
  const sql = "SELECT sum(amount) FROM sales WHERE strftime('%m', day) = '02'";
  const { result } = await sandbox([JSON.stringify({ sql })], { task: "calculate" }).json(["total in February?"], {
    input,
  });
  expect([result.text, result.sources]).toEqual(["31.5", undefined]);
});

test.each([
  [docx(`${paragraph("Hi")}<w:p><w:r><w:drawing><pic:pic/></w:drawing></w:r></w:p>`), "Left out of stdin: 1 picture."],
  [
    xlsx({ A: [[1, { xml: '<c t="e"><v>#REF!</v></c>' }, { xml: "<c><f>A1</f><v/></c>" }]] }),
    ": 1 uncalculated formula",
  ],
  [mail("Hi", "Hi", { "a.png": PNG, "b.bin": "\0\0" }), /attachment b\.bin is binary.*1 picture/s],
])("what is left out is said, even with -q", async (input, said) => {
  expect((await sandbox().run(["-q", "what?"], { input })).stderr).toMatch(said);
});

const ZEROS = "0".repeat(3e6);

test.each([
  ["cut", BOOK.subarray(0, -30), 2, "f is a workbook that cannot be read"],
  ["not XML inside", docx("<w:p>"), 2, "f is a Word document that cannot be read"],
  [
    "encrypted",
    Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.alloc(600)]),
    2,
    "f is an Office file that is encrypted",
  ],
  ["a cut gzip", Bun.gzipSync(ZEROS.slice(0, 9999)).subarray(0, -9), 2, "f is a gzip file that cannot be read"],
  ["a gzip bomb", Bun.gzipSync(ZEROS), 5, "What f unpacks to is over the limit"],
  ["a zip bomb", docx(paragraph(ZEROS)), 5, "What f unpacks to is over the limit"],
  ["one far cell", xlsx({ A: '<row r="900000"><c r="XFD900000"><v>1</v></c></row>' }), 5, "cells, is over the limit"],
])("a file that is %s is refused by its name", async (_kind, bytes, code, message) => {
  const box = sandbox();
  box.write("f", bytes);
  expect(await box.run(["--max-input", "1MiB", "-f", "f", "what?"])).toMatchObject({
    code,
    stderr: expect.stringContaining(message),
  });
});

test("a converter of the config's gets a copy and no shell, and its failure is told", async () => {
  const box = sandbox().configure({
    converters: {
      ".rot": ["sed", "s/a/$(b)/"],
      ".bad": ["sh", "-c", "echo no licence >&2; exit 3"],
      ".png": ["wc", "-c", "{}"],
    },
  });
  box.write("-i; x.ROT", "cat");
  await box.run(["--file=-i; x.ROT", "what?"]);
  expect(sent(box)).toContain("c$(b)t");
  await box.run(["what?"], { input: PNG });
  expect(sent(box)).toContain(`${PNG.length} `);
  box.write("a.bad", "x");
  expect((await box.run(["-f", "a.bad", "what?"])).stderr).toContain(
    "a.bad cannot be read: its converter sh exited with 3. no licence",
  );
});

test("in a batch, an mbox has a record for each message, and a workbook one for each row", async () => {
  const box = sandbox();
  const input = Bun.gzipSync(mbox(mail("One", "first"), mail("Two", "second", { "a.txt": "enclosed" })));
  const results = parseLines((await box.run(["--each", "--json", "urgent?"], { input })).stdout);
  expect([results.map(({ input }) => input.subject), sent(box)]).toEqual([
    ["One", "Two"],
    expect.stringMatching(/second.*enclosed/s),
  ]);
  const { stdout } = await box.run(["--each", "--output", "csv", "label {{amount}}"], { input: BOOK });
  expect(stdout).toContain("2026-01-06 12:00:00,,3,ok");
});

test("an mbox gives the same messages however its bytes are cut", async () => {
  const bodies = fc.array(fc.constantFrom("hi\n", "From here on\n", `${"x".repeat(900)}\n`, "\n"), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(bodies, { minLength: 1, maxLength: 5 }),
      fc.integer({ min: 7, max: 1500 }),
      async (all, size) => {
        const mails = all.map((lines) => `From: a@example.org\n\n${lines.join("")}`);
        const bytes = Buffer.from(mbox(...mails));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
          bytes.subarray(at * size, (at + 1) * size),
        );
        const texts = await Array.fromAsync(messagesIn(chunks, new SizeLimit()), (blob) => blob.text());
        expect(texts).toEqual(mails.map((one) => mbox(one)));
      },
    ),
    { seed: 26 },
  );
});

const stamp = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 23);
const TALK = `WEBVTT\n\nNOTE by a tool\n\n${Array.from({ length: 500 }, (_, at) => `${at}\n${stamp(at * 4)} --> ${stamp(at * 4 + 4)}\n<v Host>Point ${at} is <i>next</i>.\n`).join("\n")}`;

test("subtitles are running text and no log, but keep their form for a rewrite", async () => {
  const box = sandbox(["ok"], { task: "overview" });
  const { result } = await box.json(["summarize this talk"], { input: TALK });
  const all = box.ollama.texts.join("");
  expect([result.reading?.way === "fold", all.match(/Host: Point \d+ is next\./g).length]).toEqual([false, 500]);
  expect(all).toContain("[01:00] Host: Point 15 is next. Host: Point 16");
  const rewriting = sandbox(["ok"], { task: "rewrite" });
  await rewriting.run(["in French"], { input: TALK });
  expect(rewriting.ollama.texts[0]).toContain("00:00:04.000 --> ");
});

test("a diff comes in one request, with a lock file by its name unless the prompt asks for it", async () => {
  const header = (name) => `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n`;
  const packages = Array.from(
    { length: 400 },
    (_, at) => `@@ -${at},1 +${at},1 @@\n-"p${at}": "1.0.0"\n+"p${at}": "1.0.1"\n`,
  );
  const code = `${header("app.js")}@@ -1 +1 @@\n-let a = 1\n+let a = 2`;
  const input = `${header("package-lock.json")}${packages.join("")}${code}\n`;
  const box = sandbox();
  const { stderr } = await box.run(["-q", "write a commit message"], { input });
  expect([box.ollama.requests.length, sent(box), stderr]).toEqual([
    1,
    expect.stringContaining(`(A generated file: 400 lines added, 400 removed.)\n${code}`),
    expect.stringContaining("package-lock.json"),
  ]);
  await box.run(["--num-ctx", "32768", "what changed in package-lock.json?"], { input });
  expect(sent(box)).toContain('+"p399"');
});

test.each([
  ["what is this?", "overview", false],
  ["what is their phone number?", "fact", true],
])("for %j a page gives its article, and of the rest only what matches", async (prompt, task, hasFooter) => {
  const box = sandbox(["ok"], { task });
  const input = PAGE.replace(
    /<h1>.*<\/p>/,
    "<nav>Basket</nav><main>$&</main><footer><p>Cookies</p><p>Phone 0163</p></footer>",
  );
  await box.run([prompt], { input });
  expect(["Open 9", "Basket", "Cookies", "0163"].map((text) => sent(box).includes(text))).toEqual([
    true,
    false,
    false,
    hasFooter,
  ]);
});

test("a folder heeds .gitignore, its own and its repository's, unless it is itself ignored", async () => {
  const box = sandbox();
  const files = {
    ".git/HEAD": "",
    ".gitignore": "*.local\nout/\n",
    "app/.gitignore": "venv/\n!keep.local\n",
    "app/a.txt": "alpha",
    "app/keep.local": "kept",
    "app/b.local": "secret",
    "app/venv/c.py": "secret",
    "out/d.local": "built",
  };
  for (const [name, text] of Object.entries(files)) box.write(name, text);
  for (const flag of ["-f", "--dir"]) {
    await box.run([flag, "app", "what?"]);
    expect(["alpha", "kept", "secret"].map((text) => box.ollama.texts.at(-1).includes(text))).toEqual([
      true,
      true,
      false,
    ]);
  }
  await box.run(["-f", "out", "what?"]);
  expect(sent(box)).toContain("built");
});

test("several files come with the dates that tell them apart", async () => {
  const box = sandbox();
  for (const [name, day] of Object.entries({ "a.md": "2026-03-09", "b.md": "2026-01-02" }))
    utimesSync(box.write(`notes/${name}`, "launch"), new Date(), new Date(`${day}T12:00Z`));
  await box.run(["-f", "notes", "when?"]);
  expect(sent(box)).toMatch(/name="notes\/a.md" modified="2026-03-09".*name="notes\/b.md" modified="2026-01-02"/s);
  await box.run(["--dir", "notes", "when?"]);
  expect(box.ollama.texts.at(-1)).toContain("b.md (modified 2026-01-02");
});

test("an --out file knows a PDF and a mail by the text that earlier releases made of them", async () => {
  const box = sandbox();
  const files = {
    "a.pdf": [
      pdf([
        [20, 700, "a"],
        [200, 700, "b"],
        [20, 685, "c"],
        [200, 685, "d"],
      ]),
      "a b\nc d\n",
    ],
    "b.eml": [mail("Hi", "Hi", { "c.txt": "c" })],
  };
  for (const [name, [content]] of Object.entries(files)) box.write(name, content);
  const batch = () =>
    box.run(["--each", "--input", "files", "--out", "out.jsonl", "what?"], { input: "a.pdf\nb.eml\n" });
  await batch();
  const hashOf = ([name, [content, text = content.replaceAll("\r", "")]]) =>
    Bun.SHA256.hash(JSON.stringify([name, { prompt: "what?", attachments: [{ name, text }] }]), "hex").slice(0, 16);
  const hashes = Object.entries(files).map(hashOf);
  const lines = parseLines(box.read("out.jsonl")).map(
    (line, at) => `${JSON.stringify({ ...line, record: hashes[at] })}\n`,
  );
  expect([(await batch()).code, box.ollama.requests.length]).toEqual([0, 2]);
  box.write("out.jsonl", lines.join(""));
  expect([(await batch()).code, box.ollama.requests.length]).toEqual([0, 2]);
  box.write("b.eml", mail("Hi", "Bye", {}));
  expect((await batch()).stderr).toContain("its record 2 was another");
});

test.each([
  ["echo 'b.txt' >> .git/info/exclude"],
  ["mkdir -p ~/.config/git && echo 'b.*' > ~/.config/git/ignore"],
  ["git config --global core.excludesFile '~/mine' && echo '*.txt' > ~/mine && echo '!a.txt' > .gitignore"],
])("a folder leaves out what git ignores after: %s", async (command) => {
  const box = sandbox();
  for (const name of ["a", "b"]) box.write(`docs/${name}.txt`, `the text of ${name}`);
  await box.shell(`git init -q . && ${command}`);
  await box.run(["-f", "docs", "what?"]);
  expect(box.ollama.texts[0].match(/the text of \w/g)).toEqual(["the text of a"]);
});
