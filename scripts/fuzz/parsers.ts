// The parsers that we wrote, each with texts that lead deep into it.
import { Database } from "bun:sqlite";
import { packageOf, xlsx, zipped } from "../../bench/support/documents.ts";
import { isDiff, withoutGenerated } from "../../plugins/formats/diff.ts";
import { cellFormat } from "../../plugins/formats/office/cell-format.ts";
import { cuesOf, isSubtitles, runningText } from "../../plugins/formats/subtitles.ts";
import { parseSql } from "../../plugins/lib/sql/statements.ts";
import { readMoment } from "../../plugins/lib/table/dates.ts";
import { kindOf } from "../../plugins/lib/table/layout.ts";
import { readAmount } from "../../plugins/lib/table/numbers.ts";
import { unfounded } from "../../plugins/lib/unfounded.ts";
import { isLog } from "../../plugins/readers/detect.ts";
import { fieldsOf, timeOf } from "../../plugins/readers/logs/fields.ts";
import { readLog } from "../../plugins/readers/logs/patterns.ts";
import { condense } from "../../plugins/readers/summaries/condense.ts";
import { loadTables } from "../../plugins/readers/tables/index.ts";
import { firstBlock } from "../../src/base/code-block.ts";
import { AgentError } from "../../src/base/errors.ts";
import { createMask } from "../../src/base/secrets.ts";
import { jsonIn } from "../../src/base/written-json.ts";
import { fileReadingOf } from "../../src/config/file-reading.ts";
import { splitScript } from "../../src/config/scripts/front-matter.ts";
import { readDocument } from "../../src/input/files.ts";
import { findLeak } from "../../src/models/written-calls/find.ts";
import { CallHolder } from "../../src/models/written-calls/starts.ts";
import { parseCalls } from "../../src/models/written-calls/syntaxes.ts";

export interface Parser {
  seeds: string[];
  parse(text: string): unknown;
}

const { signal } = new AbortController();

const readArchive = (bytes: Uint8Array): Promise<unknown> =>
  readDocument(new Blob([bytes as Uint8Array<ArrayBuffer>]), "stdin", fileReadingOf({}, { notice() {}, signal }));

const ASKED = [{ role: "user" as const, text: "add them" }];
const CELLS = [
  "$1,204.50",
  "(1.200,5 EUR)",
  "-1 234e-3 %",
  "12 Mar 2026 10:05 PM",
  "2026-03-14T06:13:26.769+01:00",
  "3/4/26",
];

export const PARSERS: Record<string, Parser> = {
  calls: {
    seeds: [
      'I will call it.\n<tool_call>\n{"name": "add", "arguments": {"a": [1, "b\\""],}}\n</tool_call>',
      '```json\n[{"name": "add", "parameters": "{}"}]\n```',
      "<function=add><parameter=a>\n1\n</parameter></function>",
      "[add(a='x\\'', b=None), add(a=1)]",
      '<|tool_call>call:add{a:<|"|>x<|"|>}<tool_call|>',
      '[TOOL_CALLS]add[ARGS]{"a": 1}',
      "> For example. Use add with **a**: 1",
    ],
    parse(text) {
      const holder = new CallHolder(() => {});
      for (let at = 0; at < text.length; at += 64) holder.push(text.slice(at, at + 64));
      return [parseCalls(text), findLeak(text, ASKED, () => true)];
    },
  },
  forms: {
    seeds: ['Here:\n```json\n{"a": [1, \'b\', "c\\""],}\n```\n', "  ~~~py\n  x = 1\n  ~~~\n"],
    parse: (text) => [jsonIn(text), firstBlock(text)],
  },
  secrets: {
    seeds: [
      'DB_PASS=a1\ntoken = f(x)[0]\n<password>b</password> mysql -pc --token d\nuser,password\na,"b"\n{"secret": "e"}\n',
    ],
    parse: createMask([]),
  },
  logs: {
    seeds: [
      '2026-03-14 06:13:26,769 ERROR [pool-1] com.shop.Pay - failed id=7 took 12ms user="a b"\njava.net.SocketTimeoutException: x\n\tat a.b(C.java:1)\nCaused by: y\n',
      '10.0.0.1 - - [14/Mar/2026:06:13:26 +0000] "GET /a?b=1 HTTP/1.1" 500 12 "-" "curl/8"\n',
      '{"time":"2026-03-14T06:13:26Z","level":50,"msg":"x","a":{"b":1}}\n{"MESSAGE":"x","PRIORITY":"3"}\n',
      'Mar 14 06:13:26 host sshd[12]: \x1b[31mFailed\x1b[0m password, 0 errors\nTraceback (most recent call last):\n  File "a.py", line 1\n',
      "#Fields: date time sc-status\n2026-03-14 06:13:26 200\n[  1.500] E0314 06:13:26.1 <3> 5 KiB\n",
    ],
    async parse(text) {
      const source = { name: "stdin", text };
      const { entries } = await readLog([source], signal);
      return [isLog(source), entries.map((entry) => [timeOf(entry), fieldsOf(entry)])];
    },
  },
  cells: { seeds: CELLS, parse: (text) => [readAmount(text), readMoment(text), kindOf(text)] },
  tables: {
    seeds: [
      `Sales\n\nname,sum,day\n"a ""b""\nc","${CELLS[0]}",${CELLS[4]}\nd,2,${CELLS[5]}\nTotal,3,\n`,
      "2025,\na,b,,a,b\n\nx,1:30,,y,2\nz,37:30,,,\n\nNote.\n\n2026\na,b\nx,3\n",
      "sep=;\nname;sum\na;1,5\nb;2\n",
      "+---+---+\n| a | b |\n+---+---+\n| 1 | 2 |\n| 3 | 4 |\n(2 rows)\n",
      "NAME   SIZE  USE%\nsda    10G   5%\nsdb    2G\t7%\n",
      '{"rows": [{"a": 1, "b": {"c": [2]}}, {"a": 2}]}',
    ],
    async parse(text) {
      using database = new Database(":memory:");
      return await loadTables(database, { prompt: "", attachments: [{ name: "stdin", text }] }, () => {}, signal);
    },
  },
  summaries: {
    seeds: [
      "commit 3f2a9c1d8e7b\nDate:   Mon Jan 5 09:00:00 2026\n\n    Fix 12 things\n\n[09:01] Kim: hi\n[09:02] Kim: hi\n",
      "tests/a.py::test_1 PASSED [ 50%]\n  ✓ adds (3 ms)\nok 2 - b\n 45%|████    | 9/20\r==== 1 failed ====\n",
      "On Mon, Kim wrote:\n> > the desks have not come,\n> as I said\nGET /a/1 200\nGET /a/2 200\nGET /b/3 200\n",
      "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@ def f():\n   x\n-  a\n+  b\n",
    ],
    parse: async (text) => [
      await condense({ name: "stdin", text }, "summarize", signal),
      unfounded(text, "Kim Lu 12", 12),
    ],
  },
  "Word documents": {
    seeds: [
      '<p><pPr><numPr><ilvl val="2"/><numId val="1"/></numPr></pPr><r><fldChar fldCharType="begin"/><instrText>HYPERLINK "a:b"</instrText><fldChar fldCharType="separate"/><t>[picture a</t><fldChar fldCharType="end"/></r><r><rPr><vertAlign val="superscript"/></rPr><t> (2) </t></r></p>',
      '<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><oMath><f><num><t>(1)</t></num></f></oMath></p></tc></tr></tbl>',
    ],
    parse: (text) =>
      readArchive(
        zipped({
          ...packageOf("d.xml", "wordprocessingml.document"),
          "d.xml": `<document><body>${text}</body></document>`,
        }),
      ),
  },
  sheets: {
    seeds: [
      '<row r="2"><c r="B2" s="1"><v>46027.5</v></c><c t="str"><v>a_x000A_b</v></c></row><row><c><f>SUM(A1:A2)</f><v>3</v></c></row><mergeCell ref="B2:C3"/>',
    ],
    parse: (text) => readArchive(xlsx({ A: text })),
  },
  "number formats": {
    seeds: ['[$€-407]#,##0.00_);[Red]\\(#,##0\\);"-"??;@', "[h]:mm:ss.0", "d mmm yy h AM/PM", "0.0E+00%", "# ?/?"],
    parse: (text) => ["-1234.5", "0", "1e300"].map(cellFormat(text, false)),
  },
  OpenDocument: {
    seeds: [
      '<text><list><list-item start-value="3"><h outline-level="2">a<s c="2"/><note><note-body><p>b</p></note-body></note></h></list-item></list><table><table-row><table-cell number-columns-repeated="2"><p>c</p></table-cell></table-row></table></text>',
    ],
    parse: (text) =>
      readArchive(
        zipped({ mimetype: "application/vnd.oasis.opendocument.text", "content.xml": `<d><body>${text}</body></d>` }),
      ),
  },
  subtitles: {
    seeds: [
      "WEBVTT\n\nNOTE x\n\nintro\n00:01.000 --> 00:02.000\n<v.loud Ann>Hi &amp; <i>bye</i><00:01.500>{\\an8}.\n",
      "1\n01:00:01,000 --> 01:00:02,000\nHi\n\n2\n01:02:01,000 --> 01:02:02,000\nHi\nthere\n",
    ],
    parse: (text) => [isSubtitles(text), runningText(cuesOf(text))],
  },
  diffs: {
    seeds: [
      "diff --git a/bun.lock b/bun.lock\nindex 1..2\n--- a/bun.lock\n+++ b/bun.lock\n@@ -1,2 +1,2 @@\n-a\n+b\n\\ No newline\n-- \n",
      '--- /dev/null\t2026\n+++ "x.go"\n@@ -0,0 +1 @@\n+// Code generated by x. DO NOT EDIT\n',
    ],
    parse: (text) => [isDiff(text), withoutGenerated(text, () => false)],
  },
  "front matter": {
    seeds: ["#!/usr/bin/env agent\n # note\n\n---\nmodel: x\nchoice: [a, {b: &c 1}]\nd: *c\n--- \nGo {{on}}\r\n"],
    parse: (text) => splitScript(text, "script.md"),
  },
  statements: {
    seeds: [
      "WITH a AS (SELECT 1) UPDATE [t] SET b = 'c''d' /* e */ WHERE (`f` = $$g$$ OR 1=1); -- h\nDROP TABLE \"i\"",
    ],
    parse: parseSql,
  },
};

/** A parser may refuse a text with an error of ours. Any other is a crash. */
export const parseOrRefuse = ({ parse }: Parser, text: string): Promise<unknown> =>
  Promise.try(parse, text).catch((error) => (error instanceof AgentError ? error : Promise.reject(error)));

/** A text in which one piece comes many times, which is what makes a pattern backtrack. */
export type Pumped = [before: string, piece: string, after: string];

export const pumped = ([before, piece, after]: Pumped, length: number): string =>
  before + piece.repeat(Math.ceil(length / piece.length)) + after;
