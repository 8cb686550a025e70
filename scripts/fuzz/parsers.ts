// The parsers that we wrote, each with texts that lead deep into it.
import { Database } from "bun:sqlite";
import { firstBlock } from "../../src/base/code-block.ts";
import { AgentError } from "../../src/base/errors.ts";
import { createMask } from "../../src/base/secrets.ts";
import { jsonIn } from "../../src/base/written-json.ts";
import { splitScript } from "../../src/config/scripts/front-matter.ts";
import { parseSql } from "../../src/core/sql.ts";
import type { Tool } from "../../src/core/tools.ts";
import { isDiff, withoutGenerated } from "../../src/input/diff.ts";
import { cuesOf, isSubtitles, runningText } from "../../src/input/subtitles.ts";
import { readMoment } from "../../src/input/table/dates.ts";
import { kindOf } from "../../src/input/table/layout.ts";
import { readAmount } from "../../src/input/table/numbers.ts";
import { describedTool } from "../../src/models/written-calls/described.ts";
import { findLeak } from "../../src/models/written-calls/find.ts";
import { parseCalls } from "../../src/models/written-calls/forms.ts";
import { CallHolder } from "../../src/models/written-calls/starts.ts";
import { fieldsOf, timeOf } from "../../src/reading/fold/fields.ts";
import { readLog } from "../../src/reading/fold/patterns.ts";
import { isLog } from "../../src/reading/forms.ts";
import { loadTables } from "../../src/reading/query/index.ts";

export interface Parser {
  seeds: string[];
  parse(text: string): unknown;
}

const { signal } = new AbortController();
const ADD = { name: "add", inputSchema: { type: "object", properties: { a: {} } } } as unknown as Tool;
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
      return [parseCalls(text), findLeak(text, ASKED, () => true), describedTool(text, [ADD], ASKED)];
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
