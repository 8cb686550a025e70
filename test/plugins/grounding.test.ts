import { expect, test } from "bun:test";
import { unfounded } from "../../plugins/lib/unfounded.ts";
import { finish, step } from "../support/files.ts";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox } from "../support/sandbox.ts";

test.each([
  ["It is 1,200.50.", "1200.5", []],
  ["Es sind 1.200,50 €", "[{'sum': 1200.5}]", []],
  ["About 33.3 percent", "33.333333", []],
  ["It is 37 on 3 June 2026", "a,37,b 2026-06-03", []],
  ["1. eggs\n2. rice", "eggs rice", []],
  ["Version 1.4.2", "v: 1.4.2", []],
  ["Die Rechnung ist bezahlt, sagt Ana Roth.", "ana", []],
  ["It is 'sensor1', and not led2.", "led2", ["sensor1"]],
  ["At 2:30 PM, or 2:30 p.m.", '"2027-01-04T14:30:00+01:00"', []],
  ["Um 15:00 Uhr", "moved to 3pm", []],
  ["12:20 AM and 12:40 PM", "00:20 12:40", []],
  ["At 8:30", "20:30", []],
  ["It is 2:30:17 PM.", "14:30:25", ["17"]],
  ["It is 5:45 PM.", "19:45, 5 hours behind", ["5:45"]],
  ["It is 8:30 PM.", "08:30", ["8:30"]],
  ["At 9:00, and at 14:20", "opens at 9 (as of 12:00), hour: 14, minute: 20", []],
  ["It is 1000 lines.", "100 lines", ["1000"]],
  ["Ask Tom Hale, or see old_notes.txt", "Ana Roth in notes.txt", ["Tom Hale", "old_notes.txt"]],
])("in %j, with the results %j, what is unfounded is %j", (answer, known, wanted) => {
  expect(unfounded(answer, known, 0)).toEqual(wanted);
});

async function answering(...answers) {
  const box = sandbox([calls(call("stock", {})), ...answers]).serve([
    readOnly("stock", { text: "nuts: 317\nbolts: 40" }),
  ]);
  const { result } = await box.json(["how many nuts?"]);
  return [result.text, result.exitCode, box.ollama.requests.length, result.notices.includes("unfounded")];
}

test("a number that is in no result is sent back once, and then said to be in none", async () => {
  expect(await answering("There are 371.", "There are 317.")).toEqual(["There are 317.", 0, 3, false]);
  expect(await answering("There are 357.", "There are 357.", '{"follows":true}')).toEqual([
    "There are 357.",
    0,
    4,
    true,
  ]);
});

test("a figure is sent back after a read that failed, too", async () => {
  const box = sandbox([calls(call("stock", {})), "There are 371.", "The stock cannot be read."]);
  const { result } = await box.serve([readOnly("stock", { throws: "offline" })]).json(["how many nuts?"]);
  expect(result.text).toBe("The stock cannot be read.");
});

test("a model that makes its own calls may count a result's lines", async () => {
  expect(await answering("Of 2 items, 317.")).toEqual(["Of 2 items, 317.", 0, 2, false]);
});

test("a guided model that insists on a figure of its own, for a question, ends with exit 7", async () => {
  const box = sandbox([step(call("stock", {})), finish("357", true)], { task: "read" });
  const { code, stdout } = await box
    .serve([readOnly("stock", { text: "nuts: 317" })])
    .run(["--tool-mode", "guided", "nuts?"]);
  expect([code, stdout]).toEqual([7, "357\n"]);
});

test("a number that is looked up after the answer was sent back is borne out", async () => {
  const box = sandbox([calls(call("stock", {})), "There are 9021.", calls(call("cellar", {})), "There are 9021."]);
  box.serve([readOnly("stock", { text: "nuts: see the cellar" }), readOnly("cellar", { text: "nuts: 9021" })]);
  const { result } = await box.json(["how many nuts?"]);
  expect([result.text, result.exitCode, result.notices]).toEqual(["There are 9021.", 0, ["plugin_retry"]]);
});

test("a sum of money is no count", () => {
  expect([unfounded("It costs $5.", "a\nb", 9), unfounded("There are 5.", "a\nb", 9)]).toEqual([["5"], []]);
});

test.each([
  [true, 0],
  [false, 7],
])(
  "a model that insists on a figure, and says %p to whether it follows from the results, is exit %d",
  async (follows, code) => {
    expect((await answering("357", "357", JSON.stringify({ follows })))[1]).toBe(code);
  },
);

test("a small model that insists on a figure of its own is exit 7", async () => {
  const box = sandbox([calls(call("stock", {})), "357"], { models: { tiny: { weights: 3e9 } } });
  expect((await box.serve([readOnly("stock", { text: "nuts: 317" })]).run(["how many nuts?"])).code).toBe(7);
});
