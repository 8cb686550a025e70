import { expect, test } from "bun:test";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { tableForm } from "../../plugins/readers/detect.ts";
import { SEEDED } from "../support/arbitrary.ts";
import { column, queried } from "../support/query.ts";

const times = (count, cell) => Array(count).fill(cell);
const SUM = "SELECT sum(x) FROM data";

test.each([
  [[...times(75, "$1,200.00"), ...times(25, "$-")], "$90000", "25 cells"],
  [[...times(75, "1,200.00"), ...times(25, "TBD")], "90000", '25 cells with no number, such as "TBD"'],
  [["1 200,50 zł", "-0,25 zł", "9 zł"], "1209.25 zł", ""],
  [["SEK 10.10", "SEK (5.00)", "SEK 1'000.00"], "1005.10 SEK", ""],
  [["₹1,00,000", "₹250.5"], "₹100250.50", ""],
  [["R$ 1.200,00", "R$ 3,50-"], "R$1196.50", ""],
  [["0.1", "0.2", "-0.3", "7.5", "-7.5"], "0", ""],
  [["12345678901.17", "1.17"], "12345678902.34", ""],
  [["9007199254740993", "2"], "9007199254740995", ""],
  [["92233720368547758070", "1"], "92233720368547758071", ""],
  [["900ms", "12s", "1 min"], "72900 ms", ""],
  [["12 (3)", "4*", "5"], "21", "no part of its value"],
  [["1,200", "3"], "1203", "1,200 is read as 1200"],
])("the sum of %j is %s", async (cells, sum, notice) => {
  expect(await queried(column(...cells), SUM)).toMatchObject({ cells: sum, notices: expect.stringContaining(notice) });
});

test.each([
  [column("$100", "€100", "¥100"), "x_unit"],
  [column("5 kg", "300 g", "1 kg"), "x_unit"],
  [column("10.00 CR", "4.00", "3.00"), "x_unit"],
  ["x,currency\n5,USD\n7,EUR\n1,USD\n", "currency"],
])("unlike units are not added: %j", async (table, unit) => {
  expect((await queried(table, SUM)).error).toContain(`GROUP BY ${unit}`);
  expect((await queried(table, `SELECT ${unit}, sum(x) FROM data GROUP BY 1`)).rows.length).toBeGreaterThan(1);
});

test("unlike units are not ranked, and each can be added alone", async () => {
  const table = column("$100", "€100", "¥900", "$5");
  expect((await queried(table, "SELECT name FROM data ORDER BY x DESC LIMIT 1")).error).toContain("several units");
  expect((await queried(table, `${SUM} WHERE x_unit = '$'`)).cells).toBe("105");
});

test.each([
  [["3.1", "3.10", "3.2"]],
  [["+49 170 1234567", "+49 171 7654321"]],
  [["aB3x", "Ab3X"]],
  [["7", "007"]],
  [["10A", "10B", "11A"]],
  [["12 (3)", "12 (4)", "TBD"]],
])("%j stay apart and as they are, wherever in the file they stand", async (cells) => {
  const table = column(...times(5000, cells[0]), ...cells);
  expect((await queried(table, "SELECT count(DISTINCT x) FROM data")).cells).toBe(String(cells.length));
  expect((await queried(table, "SELECT x FROM data GROUP BY x")).cells.split("\n").sort()).toEqual(cells.toSorted());
  expect((await queried(table, `SELECT count(*) FROM data WHERE x = '${cells[1]}'`)).cells).toBe("1");
});

test.each([
  [["2/20/19", "2/8/19", "unknown"], "2019-02-20 00:00:00"],
  [["1/13/2026 9:05", "1/2/2026 10:00"], "2026-01-13 09:05:00"],
  [["1/13/2026 9:05 PM", "1/2/2026 12:00 AM"], "2026-01-13 21:05:00"],
  [["31.01.26", "01.02.26"], "2026-01-31 00:00:00"],
  [["23-Jan-15", "1-Feb-15"], "2015-01-23 00:00:00"],
  [["Monday, March 2nd, 2026", "May 1, 2026"], "2026-03-02 00:00:00"],
  [["3. März 2026", "1 août 2026"], "2026-03-03 00:00:00"],
  [["2026-03-01T01:00:00+02:00", "2026-03-01T01:00:00Z"], "2026-02-28 23:00:00"],
])("%j are dates, and are printed as they were written", async (cells, first) => {
  const { cells: row } = await queried(column(...cells), "SELECT datetime(x), x FROM data LIMIT 1");
  expect(row).toBe(`${first}|${cells[0]}`);
});

const ROWS = "id,city,x\n1,Oslo,120.50\n2,Lima,30\n3,Graz,4.25\n";

test.each([
  `${ROWS}Total Result,,154.75\n`,
  `${ROWS},Gesamtsumme,154.75\n`,
  `${ROWS},Yhteensä,154.75\n\nPrinted on 2 May\n`,
  `${ROWS},Total,154.75\nPage 1 of 1,,\n`,
  "city,x\nTotal,154.75\nOslo,120.50\nLima,30\nGraz,4.25\n",
  "city,x\nOslo,120.50\nLima,30\nSubtotal,150.50\nGraz,4.25\nSubtotal,4.25\nTotal,154.75\n",
])("a total is known by its label and its arithmetic in %j", async (table) => {
  const result = await queried(table, "SELECT sum(x), count(*) FROM data");
  expect(result).toMatchObject({ cells: "154.75|3", notices: expect.stringContaining("sum of other rows") });
  expect((await queried(table, "SELECT max(x) FROM data_totals")).cells).toBe("154.75");
  const both = "SELECT sum(x) FROM (SELECT x FROM data UNION ALL SELECT x FROM data_totals)";
  expect((await queried(table, both)).error).toContain("sums already");
});

test.each([
  ["name,x\na,1\nb,2\nc,3\n", "6"],
  [column(1, 1, 1, 3, 2, 1), "9"],
  ["name,x\nAnn,120\nBo,31\nSummers,151\n", "302"],
  [`${ROWS},,154.75\n`, "309.5"],
  ["name,x\nShell,40\nTotal,55\nAral,20\nTotal,31\n", "146"],
  ["day,x\n2026-01-01,120\n2026-01-02,31\n2026-01-03,4\n2026-01-04,155\n", "310"],
])("a row that only seems a total stays in %j", async (table, sum) => {
  expect((await queried(table, SUM)).cells).toBe(sum);
});

test.each([
  ["no header", "18.09.2017;Oslo;-33,87\n19.09.2017;Lima;40,00\n", "column_3"],
  [
    "a bank's preamble",
    'Account,66-1\nBalance,"6,666.66"\n\nHistory\nday,city,x\n1/2/26,Oslo,-33.87\n2/2/26,Lima,40\n',
  ],
  ["psql", " city |   x\n------+--------\n Oslo | -33.87\n Lima |  40.00\n(2 rows)\n\n"],
  [
    "mysql",
    "+------+--------+\n| city | x      |\n+------+--------+\n| Oslo | -33.87 |\n| Lima |  40.00 |\n+------+--------+\n2 rows in set (0.00 sec)\n",
  ],
  [
    "sqlite's box",
    "┌──────┬────────┐\n│ city │   x    │\n├──────┼────────┤\n│ Oslo │ -33.87 │\n│ Lima │ 40.0   │\n└──────┴────────┘\n",
  ],
  ["sqlcmd", "city      x\n--------- ------\nOslo      -33.87\nLa Paz     40.00\n\n(2 rows affected)\n"],
  ["Markdown", "| city | x |\n|:--|--:|\n| Oslo | -33.87 |\n| a \\| b | 40 |\n"],
  [
    "kubectl",
    "NAME       STATUS      X        LAST SEEN\nweb-7d4b   Running     -33.87   2 days ago\ndb-0       Completed   40       now\n",
  ],
  [
    "a list in JSON",
    JSON.stringify({ kind: "List", items: [{ spec: { x: -33.87 } }, { spec: { x: 40 } }] }, null, 2),
    "spec_x",
  ],
])("no row is lost with %s", async (_name, text, name = "x") => {
  expect(tableForm({ name: "stdin", text })).toBeDefined();
  expect((await queried(text, `SELECT count(*), sum(${name}) FROM data`)).cells).toBe("2|6.13");
});

test.each(['5" nail', 'nail 5"'])("a stray quote in a TSV swallows no row, with %j below it", async (later) => {
  const table = `item\tx\nbolt\t1\n"12 pipe\t2\nnut\t4\nrod\t8\n${later}\t16\ntap\t32\n`;
  expect((await queried(table, "SELECT count(*), sum(x) FROM data")).cells).toBe("6|63");
});

test("any name works, and no two collide", async () => {
  const names = ["cast", "raise", "rowid", "current_date", "नाम", "a b", "a_b", "row no", "x", "x text", "null", "end"];
  const table = `${names}\n${names.map((_, at) => `$${at + 1}`)}\n${names.map(() => "$50")}\n`;
  const { columns, rows } = await queried(table, "SELECT * FROM data LIMIT 1");
  expect([new Set(columns).size, columns.includes("नाम"), rows[0].length]).toEqual([12, true, 12]);
  expect((await queried(table, `SELECT ${columns.map((name) => `${name} + 0`)} FROM data LIMIT 1`)).rows[0]).toEqual(
    names.map((_, at) => String(at + 1)),
  );
  expect((await queried(table, 'SELECT sum("current_date"), sum("cast") FROM data')).cells).toBe("$54|$51");
});

test("a table that is too wide, or not in UTF-8 where it matters, is refused with the cause", async () => {
  const wide = JSON.stringify([Object.fromEntries(Array.from({ length: 2100 }, (_, at) => [`k${at}`, at]))]);
  await expect(queried(wide, "SELECT 1")).rejects.toThrow("over 600 columns");
  const damaged = "name,x,price\nM\ufffdller,1,\ufffd1.50\nM\ufffdller,2,\ufffd2.00\n";
  await expect(queried(damaged, "SELECT sum(price) FROM data")).rejects.toThrow("Windows-1252");
  expect((await queried(damaged, SUM)).cells).toBe("3");
});

test("any table that is written out and read back keeps every cell", async () => {
  const text = fc
    .array(fc.constantFrom("x", "É", "é", "😀", ",", ";", '"', "\n", " ", "\t", "|"), { maxLength: 5 })
    .map((all) => `w${all.join("")}w`);
  const number = fc.oneof(
    fc.bigInt({ min: -(10n ** 22n), max: 10n ** 22n }).map(String),
    fc
      .tuple(
        fc.constantFrom("", "$", "€", "+", "0"),
        fc.nat(3000),
        fc.constantFrom("", ".1", ".10", ",5", " kg", "%", " (2)"),
      )
      .map((parts) => parts.join("")),
  );
  const day = fc.constantFrom("1/2/26", "13/2/2026", "2026-02-01", "1 Feb 2026 9:05 PM", "May 19");
  const mostly = (cell) => fc.oneof({ arbitrary: cell, weight: 5 }, fc.constantFrom("", "n/a", "TBD"));
  const saved = fc.record({
    rows: fc.array(fc.tuple(text, mostly(number), mostly(day), mostly(text)), { minLength: 1, maxLength: 8 }),
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    quoted: fc.boolean(),
  });
  const property = fc.asyncProperty(saved, async ({ rows, delimiter, quoted }) => {
    // No row may pass for a total or a footer.
    const dated = rows.map((row) => ["2026-01-01", ...row]);
    const table = stringify([["when", "a", "b", "c", "d"], ...dated], { delimiter, quoted });
    const expected = dated.map((row) => row.map((cell) => cell || null));
    for (const sql of ["SELECT * FROM data", "SELECT when_, a, b, c, d FROM data"])
      expect((await queried(table, sql)).rows).toEqual(expected);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 60 });
}, 30_000);
