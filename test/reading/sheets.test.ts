import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { SEEDED } from "../support/arbitrary.ts";
import { openDocument, partsOf, xlsx } from "../support/documents.ts";
import { column, queried } from "../support/query.ts";
import { sandbox } from "../support/sandbox.ts";

const SUM = "SELECT sum(x) FROM data";
const escaped = (code) => code.replaceAll('"', "&quot;");

/** A workbook whose column `x` has these `[number, format]`. */
async function formatted(cells, more = {}) {
  const styles = `<styleSheet><numFmts>${cells.map(([, code], at) => `<numFmt numFmtId="${200 + at}" formatCode="${escaped(code)}"/>`).join("")}</numFmts><cellXfs>${cells.map((_, at) => `<xf numFmtId="${200 + at}"/>`).join("")}</cellXfs></styleSheet>`;
  const rows = cells.map(([number], at) => [`n${at}`, { xml: `<c s="${at}"><v>${number}</v></c>` }]);
  return (await partsOf(xlsx({ data: [["name", "x"], ...rows] }, { "xl/styles.xml": styles, ...more }))).parts;
}

test.each([
  ["0.0%", [0.075, 0.1234], ["7.5%", "12.3%"], SUM, "19.84%"],
  ["00000", [2134, 10115], ["02134", "10115"], "SELECT min(x) FROM data", "02134"],
  ["000-00-0000", [12345678, 123456789], ["012-34-5678"], "SELECT min(x) FROM data", "012-34-5678"],
  ["[h]:mm", [1.5625, 4.34375, 75], ["37:30", "104:15", "1800:00"], SUM, "1941:45"],
  ["[h]:mm", [0.3125, 0.75], ["7:30", "18:00"], SUM, "25:30"],
  ['"$"#,##0', [1200.4, 0.4], ["$1,200", "$0"], SUM, "$1200.80"],
  ["#,##0.00 [$€-407]", [1200.5, 3], ["1.200,50 €"], SUM, "1203.50 €"],
  ['0.0,"K"', [12345, 1000], ["12.3K"], SUM, "13345"],
  ["0.000", [1.125, 2.25], ["1.125"], SUM, "3.375"],
  ["0;[Red]0", [-5, 2], ["-5"], SUM, "-3"],
  ["dd/mm/yy", [46054, 46083], ["01/02/26"], "SELECT month(min(x)) FROM data", "2"],
])("the format %s shows %j as %j, and a query has the values", async (code, numbers, shown, sql, cells) => {
  const parts = await formatted(numbers.map((number) => [number, code]));
  for (const text of shown) expect(parts[0].text).toContain(text);
  expect(await queried(parts, sql)).toMatchObject({ cells, notices: "" });
});

test("the currencies of one column's formats are not added", async () => {
  const parts = await formatted([
    [100, '"$"0'],
    [100.5, "[$€-2] 0"],
    [900, "[$¥-411]0"],
  ]);
  expect((await queried(parts, SUM)).error).toContain("GROUP BY x_unit");
});

test.each(["1", "true"])("date1904=%j moves the calendar", async (value) => {
  const book = `<workbook><workbookPr date1904="${value}"/><sheets><sheet name="data" r:id="r0"/></sheets></workbook>`;
  expect((await formatted([[44565, "yyyy-mm-dd"]], { "xl/workbook.xml": book }))[0].text).toContain("2026-01-05");
});

const cells = (...values) =>
  values
    .map((value) =>
      value === ""
        ? "<c/>"
        : typeof value === "number"
          ? `<c><v>${value}</v></c>`
          : value.startsWith("<")
            ? value
            : `<c t="str"><v>${value}</v></c>`,
    )
    .join("");
const row = (...values) => `<row>${cells(...values)}</row>`;
const EXCEL = xlsx(
  { data: [], Keys: [["secret"]] },
  {
    "xl/workbook.xml":
      '<workbook><sheets><sheet name="data" r:id="r0"/><sheet name="Keys" state="veryHidden" r:id="r1"/></sheets></workbook>',
    "xl/worksheets/sheet0.xml": `<worksheet><cols><col min="4" max="4" hidden="1"/></cols><sheetData>${row("region", "x", "fee", "secret")}${row("North", 10, 5)}${row("", 20)}${row("", 30)}<row hidden="true">${cells("secret", 99)}</row>${row("South", 1, 2)}${row("", "<c><f>SUBTOTAL(109,B2:B6)</f><v>61</v></c>")}</sheetData><mergeCells><mergeCell ref="A2:A4"/><mergeCell ref="C2:C4"/></mergeCells></worksheet>`,
  },
);
const open = (...values) =>
  `${values
    .map((one) => [one].flat())
    .map(
      ([value, more = ""]) =>
        `<table:table-cell ${typeof value === "number" ? `office:value-type="float" office:value="${value}"` : ""} ${more}><text:p>${value}</text:p></table:table-cell>`,
    )
    .join("")}</table:table-row>`;
const SPANS = 'table:number-rows-spanned="3"';
const OPEN = openDocument(
  "spreadsheet",
  `<table:table table:name="data"><table:table-column table:number-columns-repeated="3"/><table:table-column table:visibility="collapse"/>
  ${[open("region", "x", "fee", "secret"), open(["North", SPANS], 10, [5, SPANS]), open("", 20), open("", 30)].map((one) => `<table:table-row>${one}`).join("")}
  <table:table-row table:visibility="filter">${open("secret", 99)}<table:table-row>${open("South", 1, 2)}
  <table:table-row>${open("", [61, 'table:formula="of:=SUM([.B2:.B6])"'])}<table:table-row table:number-rows-repeated="1048000">${open("")}</table:table>
  <table:table table:name="Keys" table:style-name="Off"><table:table-row>${open("secret")}</table:table>`,
  '<style:style style:name="Off" style:family="table"><style:table-properties table:display="false"/></style:style>',
);

test.each([
  ["Excel", EXCEL],
  ["OpenDocument", OPEN],
])(
  "in %s a merged label holds for its rows, a formula makes a total, and what is hidden is named",
  async (_kind, input) => {
    const { parts } = await partsOf(input);
    expect((await queried(parts, "SELECT region, sum(x), sum(fee) FROM data GROUP BY 1")).cells).toBe(
      "North|60|5\nSouth|1|2",
    );
    const box = sandbox();
    const { stderr } = await box.run(["-q", "what?"], { input });
    for (const told of [stderr, box.ollama.requests.at(-1).messages.at(-1).content]) {
      expect(told).toContain("1 hidden row, 1 hidden column");
      expect(told).toContain('the hidden sheet "Keys"');
      expect(told).not.toContain("secret");
    }
  },
);

const [FIRST, SECOND] = ["Oslo,10\nLima,20\n", "Oslo,1\nGraz,2\n"];

test.each([
  ["with titles", `2025\ncity,x\n${FIRST}\n2026\ncity,x\n${SECOND}`],
  ["with other names", `city,x\n${FIRST},\ntown,y\n${SECOND}`],
  ["with an empty row below each header", `In 2025,\ncity,x\n\n${FIRST}\nIn 2026,\ncity,x\n\n${SECOND}`],
  ["side by side", "city,x,,city,x\nOslo,10,,Oslo,1\nLima,20,,Graz,2\n"],
])("two tables %s are separate", async (_how, text) => {
  expect((await queried(text, "SELECT * FROM data")).cells).toBe("Oslo|10\nLima|20");
  expect((await queried(text, "SELECT * FROM data_2")).cells).toBe("Oslo|1\nGraz|2");
});

test.each([
  ["an empty row", `city,x\n${FIRST}\n${SECOND}`],
  ["a header that comes again", `city,x\n${FIRST}\ncity,x\n${SECOND}`],
  ["an empty line after each row", `city,x\n${FIRST}${SECOND}`.replaceAll("\n", "\n\n")],
  ["notes that stand apart", `city,x\n${FIRST}\nSee below,\n\n${SECOND}\nSource: our books,\nUnaudited,\n`],
  [
    "scattered notes",
    `city,x,y,a,b,c\n${(FIRST + SECOND).replaceAll("\n", ",1,a,b,c\n")}Some,,,,,\n,notes,,,,\n,,at the,end,,\n`,
  ],
])("a table with %s is one, and has only its rows", async (_what, text) => {
  expect((await queried(text, "SELECT count(*), sum(x) FROM data")).cells).toBe("4|33");
});

test("the model is told each table's title, notes and totals, and a name that comes twice has its heading", async () => {
  const box = sandbox([JSON.stringify({ sql: "SELECT sum(june_net) FROM data" })], { task: "calculate" });
  const input =
    "Sales in CHF,,,,\n,May,,June,\ncity,net,gross,net,gross\nOslo,1,2,3,4\nLima,5,6,7,9\nTotal,6,8,10,13\n\nUnaudited,,,,\n";
  const { result } = await box.json(["--overflow", "query", "net in June?"], { input });
  expect([result.text, box.ollama.texts[0]]).toEqual([
    "10",
    expect.stringMatching(/Sales in CHF.*data_totals.*Notes: Unaudited/s),
  ]);
});

test("durations in a CSV are ranked and added", async () => {
  const table = column("37:30", "104:15", "8:20");
  expect((await queried(table, "SELECT x FROM data ORDER BY x DESC LIMIT 1")).cells).toBe("104:15");
  expect((await queried(table, SUM)).cells).toBe("150:05");
});

test.each([
  ["strftime('%y %B %b %A %a %u %F %%y', x)", { cells: "26 February Feb Sunday Sun 7 2026-02-01 %y" }],
  ["strftime('%Q', x)", { error: expect.stringContaining("has no value") }],
  ["date(x, 'next month')", { error: expect.stringContaining("has no value") }],
  ["date(46054)", { error: expect.stringContaining("no date") }],
  ["date('1899-12-30', 46054 || ' days'), date(julianday(x) + 1)", { cells: "2026-02-01|2026-02-02" }],
  ["julianday('1 Feb')", { error: expect.stringContaining("has no value") }],
])("%s is never a silent NULL", async (term, result) => {
  expect(await queried(column("2026-02-01", "2026-03-01"), `SELECT ${term} FROM data LIMIT 1`)).toMatchObject(result);
});

test("no row of a table with no labelled total is left out", async () => {
  const figure = fc.oneof({ arbitrary: fc.integer({ min: 0, max: 4 }), weight: 6 }, fc.constantFrom("", 120, 240, 360));
  const row = fc.tuple(
    fc.constantFrom("Ann", "Bo", "Summers", "Kim Lu", ""),
    fc.integer({ min: 1, max: 4 }),
    figure,
    fc.constantFrom("", "", "", "\n"),
  );
  const property = fc.asyncProperty(fc.array(row, { minLength: 2, maxLength: 12 }), async (rows) => {
    const text = `name,x,y\n${rows.map(([name, x, y, gap]) => `${name},${x},${y}\n${gap}`).join("")}`;
    const sum = rows.reduce((total, [, x]) => total + x, 0);
    expect((await queried(text, "SELECT count(*), sum(x) FROM data")).cells).toBe(`${rows.length}|${sum}`);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 150 });
}, 30_000);
