import { expect, test } from "bun:test";
import { sales } from "../../bench/reading/questions.ts";
import { sandbox as anySandbox, readOnly } from "../support/sandbox.ts";

const sandbox = (replies, task = "calculate") => anySandbox(replies, { task });
const sql = (text) => JSON.stringify({ sql: text });
const sent = ({ messages }) => messages.map(({ content }) => content).join("\n");
const sentence = (text) => JSON.stringify({ sentence: text });
const SMALL = "city,amount\nOslo,1200.5\nLima,30\noslo,4\n";

test("a total by city comes from SQL, which stderr shows, and is printed as it came", async () => {
  const { orders, text: input } = sales();
  const statement = "SELECT city, sum(amount_eur) AS total FROM data GROUP BY city";
  const box = sandbox([sql(`${statement};`)]);
  const { stdout, stderr } = await box.run(["-q", "total by city"], { input });
  const cents = orders.reduce((sum, { city, amount }) => sum + (city === "Graz" ? Math.round(amount * 100) : 0), 0);
  expect(stdout).toStartWith(`city\ttotal\nGraz\t${cents / 100}\n`);
  expect([stderr, box.ollama.requests.length]).toEqual([expect.stringContaining(statement), 1]);
  expect(sent(box.ollama.requests[0])).toMatch(/5000 rows.*status \(text\): .*'refunded'/s);
});

test.each([
  ["a plain CSV", SMALL],
  ["tabs", SMALL.replaceAll(",", "\t")],
  ["semicolons and decimal commas", "city;amount\r\nOslo;1.200,50\r\nLima;30\r\nOslo;4,00\r\n"],
  ["money in quotes", 'City, Amount\nOslo,"$1,200.50"\nLima,$30.00\n Oslo ,$4.00\nOslo,n/a\n'],
  ["a title, blank rows and a total", "Sales,\n,\ncity,amount\nOslo,1200.5\n,\nLima,30\nOslo,4\nTotal,1234.5\n"],
  ["JSON lines", '{"city":"Oslo","amount":1200.5}\n{"city":"Lima"}\n\n{"amount":4,"city":"Oslo","more":{"a":1}}\n'],
  [
    "a JSON array",
    JSON.stringify(
      [
        { city: "Oslo", amount: "1200.5" },
        { city: "Oslo", amount: 4 },
      ],
      null,
      2,
    ),
  ],
])("a sum over %s is exact, though the table would fit", async (_name, input) => {
  const box = sandbox([sql("SELECT sum(amount) FROM data WHERE city = 'OSLO'"), "{}"]);
  expect((await box.run(["total for Oslo?"], { input })).stdout).toMatch(/^(1204\.5|\$1204\.50)\n$/);
});

test.each([
  ['day,amount\nx,"1,200"\ny,3\n', "1,200 is read as 1200"],
  ["day,amount\n01/02/2026,1\n03/04/2026,2\n", "01/02/2026 is read as 2026-02-01"],
  [`day,amount\n${"x,1\n".repeat(9)}y,pending\n`, '1 cell with no number, such as "pending"'],
])("what is assumed of %j is said, even when quiet", async (input, message) => {
  const { stderr } = await sandbox([sql("SELECT max(amount), max(day) FROM data"), "ok"]).run(["-q", "total?"], {
    input,
  });
  expect(stderr).toContain(message);
});

test("a code keeps its zeros, and a column that is named as a keyword needs no quotes", async () => {
  const box = sandbox([sql("SELECT zip FROM data ORDER BY order_ DESC LIMIT 1"), "{}"]);
  expect((await box.run(["top 1 zip"], { input: "Order,Zip\n1,10115\n2,01067\n" })).stdout).toBe("01067\n");
});

test("several files are several tables", async () => {
  const box = sandbox([sql("SELECT sum(amount) FROM sales JOIN lands USING (city) WHERE land = 'Peru'"), "{}"]);
  box.write("sales.csv", SMALL);
  box.write("lands.csv", "city,land\nLima,Peru\nOslo,Norway\n");
  expect((await box.run(["-f", "sales.csv", "-f", "lands.csv", "total for Peru"])).stdout).toBe("30\n");
});

test("a query that fails is mended", async () => {
  const box = sandbox([sql("SELECT sum(price) FROM data"), sql("SELECT sum(amount) FROM data"), "{}"]);
  expect((await box.run(["total?"], { input: SMALL })).stdout).toBe("1234.5\n");
  expect(sent(box.ollama.requests[1])).toContain("no such column: price");
});

test.each([
  "DELETE FROM data",
  "ATTACH 'made.db' AS other",
  "VACUUM INTO 'made.db'",
  "WITH a AS (SELECT 1) DELETE FROM data",
  "SELECT 1); ATTACH 'made.db' AS other; --",
  "SELECT load_extension('made.db')",
  "SELECT writefile('made.db', 'x')",
])("%s is not run", async (statement) => {
  const box = sandbox([sql(statement)]);
  const { result } = await box.json(["--overflow", "query", "total?"], { input: SMALL });
  expect([result.error.code, box.ollama.requests.length, box.exists("made.db")]).toEqual(["model_failed", 3, false]);
});

test("the folder's bunfig.toml runs no code in the query's process", async () => {
  const box = sandbox([sql("SELECT count(*) FROM data"), "{}"]);
  box.write("bunfig.toml", 'preload = ["./own.ts"]');
  box.write("own.ts", 'await Bun.write("ran", "")');
  expect([(await box.run(["how many?"], { input: SMALL })).stdout, box.exists("ran")]).toEqual(["3\n", false]);
});

const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

test("a query ends at a limit of rows", async () => {
  const { result } = await sandbox([sql(`${ENDLESS} SELECT i FROM n`)]).json(["count up"], { input: SMALL });
  expect([result.text.split("\n").length, result.notices, result.reading.isWhole]).toEqual([
    10_001,
    ["result_cut", "input_reduced"],
    false,
  ]);
});

test("a query that never ends is stopped, and written again", async () => {
  const box = sandbox([sql(`${ENDLESS} SELECT max(i) FROM n`), sql("SELECT count(*) FROM data"), "{}"]);
  expect((await box.run(["how many?"], { input: SMALL })).stdout).toBe("3\n");
  expect(sent(box.ollama.requests[1])).toContain("It took over 10 s");
}, 30_000);

test("a table that fits goes to the model whole if no query runs, or if its rows must be judged", async () => {
  const box = sandbox([sql("SELECT nonsense"), sql("SELECT nonsense"), sql("SELECT nonsense"), "guess"]);
  expect((await box.json(["total?"], { input: SMALL })).result).toMatchObject({
    text: "guess",
    notices: ["query_retry", "query_failed"],
  });
  const reviews =
    "id,review\n1,It broke on the very first day that I used it\n2,I have never had a better one than this\n";
  const judged = sandbox([sql("SELECT count(*) FROM data WHERE review LIKE '%broke%'"), "One."]);
  const { result } = await judged.json(["how many are unhappy?"], { input: reviews });
  expect([result.text, result.reading, sent(judged.ollama.requests[1])]).toEqual([
    "One.",
    undefined,
    expect.stringContaining(reviews),
  ]);
});

test("a table with long names and a time in each row is added up by SQL", async () => {
  const row = "2026-03-14 06:00:00,Heavy duty remover for spots and stains and marks and messes,4.25\n";
  for (const count of [4, 4000]) {
    const box = sandbox([sql("SELECT sum(total) FROM data"), "{}"]);
    expect((await box.run(["how much in total?"], { input: `time,item,total\n${row.repeat(count)}` })).stdout).toBe(
      `${count * 4.25}\n`,
    );
  }
});

test.each([
  ["They come to 1,234.50.", "They come to 1,234.50."],
  ["They come to 1,243.50.", "1234.5"],
])("the sentence %j is printed as %j, with tools too", async (said, text) => {
  const statement = "SELECT sum(amount) AS total FROM data";
  const { result } = await sandbox([sql(statement), sentence(said)]).json(["total?"], { input: SMALL });
  expect(result).toMatchObject({ text, reading: { sql: statement, columns: ["total"], rows: [["1234.5"]] } });
  const box = sandbox([sql(statement), said]).serve([readOnly("clock")]);
  expect((await box.run(["total?"], { input: SMALL })).stdout).toBe(`${text}\n`);
});

test("a text that its column never has is sent back with the nearest ones", async () => {
  const box = sandbox([
    sql("SELECT sum(amount) FROM data WHERE city = 'Olso'"),
    sql("SELECT sum(amount) FROM data WHERE city = 'Oslo'"),
    "{}",
  ]);
  expect((await box.run(["total for Olso?"], { input: SMALL })).stdout).toBe("1204.5\n");
  expect(sent(box.ollama.requests[1])).toContain("No row has 'Olso' in city. The nearest values: 'Oslo'");
});

test("an empty result is said to be empty", async () => {
  const outcome = await sandbox([sql("SELECT sum(amount) FROM data WHERE city = 'Paris'")]).run(
    ["-q", "total for Paris?"],
    { input: SMALL },
  );
  expect(outcome).toMatchObject({
    code: 0,
    stdout: "No row matches.\n",
    stderr: expect.stringContaining("No row has 'Paris'"),
  });
});

test("a table that fits and cannot be read is an error, and no guess", async () => {
  const input = Buffer.from("name,price\nMüller,£1.50\nMöller,£2.00\nMeier,£3.00\n", "latin1");
  const outcome = await sandbox([sql("SELECT sum(price) FROM data")]).run(["total?"], { input });
  expect(outcome).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("Windows-1252") });
});

test("a summary of a long table gets each column's statistics", async () => {
  const box = sandbox(["ok"], "overview");
  await box.run(["summarize"], { input: sales().text });
  expect(sent(box.ollama.requests[0])).toMatch(/5000 rows.*quantity: from 1 to 6, mean 3\.\d+/s);
});

test.each([
  ["just some words\nand more\nand more", "stdin is no table"],
  ["city,amount\nOslo,1\nLima,2\nPorto, north,3\n", "Row 3 has 3 fields"],
  ['city,amount\nOslo,1\nGraz,4\n"Lima,2\nPorto,3\n', "never closed"],
  ['{"amount":1}\n{"amount":2}\n{"amount"\n', "Line 3 of stdin is not JSON"],
])("%j is exit 2 under --overflow query", async (input, message) => {
  const outcome = await sandbox().run(["--overflow", "query", "total?"], { input });
  expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("notes with a comma in most lines are no table", async () => {
  const box = sandbox(["Twelve."]);
  const input =
    "Garden meeting, 3 March\n\nThe pump needs a seal, which is cheap.\nWe share it, among twelve plots.\nThat is all.\n";
  expect([(await box.run(["how many plots?"], { input })).stdout, box.ollama.questions]).toEqual(["Twelve.\n", []]);
});
