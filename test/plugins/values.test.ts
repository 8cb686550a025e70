import { expect, test } from "bun:test";
import { call, calls } from "../support/ollama.ts";
import { readOnly, sandbox, tool } from "../support/sandbox.ts";

const string = { type: "string" };
const properties = { name: string, area: string, kind: { enum: ["lamp", "fan"] } };
const FIND = readOnly("find", { inputSchema: { type: "object", properties, required: ["name"] }, text: "on" });
const run = async (prompt, args, { says, definition = FIND, ...options } = {}) => {
  const replies = [calls(call("find", args)), ...(says ? [JSON.stringify(says)] : []), "done"];
  const box = sandbox(replies, options).serve([definition]);
  await box.run(["--yes", prompt]);
  return box;
};
const SMALL = { tiny: { weights: 3e9 } };
const IN_KITCHEN = { name: "desk light", area: "Kitchen" };

test("a made-up filter is left out if the model, asked apart, finds none in the request", async () => {
  const box = await run("is the desk light on?", IN_KITCHEN, { says: { area: null } });
  expect(box.serverCalls()).toEqual([{ name: "desk light" }]);
  const { messages, tools } = box.ollama.requests[1];
  expect([messages.at(-1).content, tools]).toEqual(["Request: is the desk light on?\nFields: area", undefined]);
});

test("a filter that the request gives in other words stays", async () => {
  const box = await run(
    "ist das Licht in der Küche an?",
    { name: "Licht", area: "Kitchen" },
    { says: { area: "Küche" } },
  );
  expect(box.serverCalls()).toEqual([{ name: "Licht", area: "Kitchen" }]);
});

test("a change that would be left with no target is sent back, and a model that insists has its way", async () => {
  const [args, clear] = [{ area: "Kitchen" }, tool("clear", { inputSchema: { type: "object", properties } })];
  const box = sandbox([calls(call("clear", args)), '{"area":null}', calls(call("clear", args)), '{"area":null}', "ok"]);
  await box.serve([clear]).run(["--yes", "tidy up"]);
  expect(box.ollama.results()[0]).toStartWith('Not run: area "Kitchen" is not in the request or a result.');
  expect(box.serverCalls()).toEqual([args]);
});

test("a value that may follow from a result or a long text is sent back, and not judged by the request alone", async () => {
  const replies = [calls(call("find", IN_KITCHEN)), calls(call("find", { name: "desk light" })), "done"];
  const box = sandbox(replies).serve([FIND]);
  await box.run(["is the desk light on?"], { input: "A long mail. ".repeat(60) });
  expect(box.ollama.results()[0]).toStartWith("Not run: area");
  expect(box.serverCalls()).toEqual([{ name: "desk light" }]);
});

test.each([
  ["a choice that the request does not make", "fan", null, {}],
  ["a choice that the request makes", "lamp", "Lampe", { kind: "lamp" }],
  ["a word that is no choice, and that another argument has", "light", "light", {}],
])("a small model's %s", async (_case, kind, said, kept) => {
  const box = await run("desk light?", { name: "desk light", kind }, { says: { kind: said }, models: SMALL });
  expect(box.serverCalls()).toEqual([{ name: "desk light", ...kept }]);
});

test("a filter that the schema cannot take is not dropped where nothing else says it", async () => {
  const box = await run("any heater at the desk?", { name: "desk", kind: "heater" }, { says: { kind: "heater" } });
  expect(box.serverCalls()).toEqual([]);
});

test("the schema's example of a file gives way to the file that the model finds in the request", async () => {
  const path = { type: "string", description: "Such as reports/q1.xlsx" };
  const definition = { ...FIND, inputSchema: { type: "object", properties: { path }, required: ["path"] } };
  const box = await run(
    "bolts in stock.xlsx?",
    { path: "reports/q1.xlsx" },
    { says: { path: "stock.xlsx" }, definition },
  );
  expect(box.serverCalls()).toEqual([{ path: "stock.xlsx" }]);
  expect(box.ollama.results()).toEqual(['on\nIt was called with path "stock.xlsx".']);
});

test("an example of a file that the model cannot replace is sent back", async () => {
  const path = { type: "string", description: "Such as reports/q1.xlsx" };
  const definition = { ...FIND, inputSchema: { type: "object", properties: { path }, required: ["path"] } };
  const box = await run("how many bolts?", { path: "reports/q1.xlsx" }, { says: { path: null }, definition });
  expect([box.serverCalls(), box.ollama.results()[0]]).toEqual([[], expect.stringContaining("Not run: path")]);
});

test.each([
  ["turn on the desk lamp", { name: "Desk Lamp", area: "Hall" }, { name: "Desk Lamp" }],
  ["more light", { name: "Desk Lamp", area: "Hall" }, { name: "Desk Lamp", area: "Hall" }],
  ["lights in the hall", { area: "Hall", floor: "hall" }, { area: "Hall" }],
])("beside a list of what is there, for %j a small model's %j is sent as %j", async (prompt, args, sent) => {
  const none = { type: "object", properties: {} };
  const list = readOnly("devices", { inputSchema: none, text: "name: Desk Lamp\narea: Hall\nname: Fan\narea: Hall" });
  const find = { ...FIND, inputSchema: { type: "object", properties: { ...properties, floor: string } } };
  const answer = ({ format }) =>
    format ? JSON.stringify(Object.fromEntries(format.required.map((key) => [key, null]))) : "done";
  const box = sandbox([calls(call("find", args)), answer], { models: SMALL }).serve([list, find]);
  await box.run([prompt]);
  expect(box.serverCalls().at(-1)).toEqual(sent);
});

test("a guard sees the arguments as they are sent", async () => {
  const box = sandbox([calls(call("find", IN_KITCHEN)), '{"area":null}', "done"]).serve([FIND]);
  box.serve(
    [FIND],
    '{ name: "guard", order: "pre", beforeToolCall: (call) => (call.arguments.area ? undefined : { deny: "no" }) }',
  );
  await box.run(["is the desk light on?"]);
  expect(box.serverCalls()).toEqual([]);
});

test.each([
  { name: "desk light", area: "Office" },
  { name: "desk light", kind: "lamp" },
  { name: "Schreibtischlampe" },
])("%j runs at once", async (args) => {
  const box = await run("is the desk light in the office on?", args);
  expect([box.serverCalls(), box.ollama.requests.length]).toEqual([[args], 2]);
});

test("after a failure, the model is told the nearest values that it has seen", async () => {
  const list = readOnly("list", { text: '["queue:print","user:7"]' });
  const box = sandbox([calls(call("list")), calls(call("find", { name: "print-queue" })), "done"]);
  await box.serve([list, { ...FIND, throws: "no such key" }]).run(["how many jobs wait?"]);
  expect(box.ollama.results()[1]).toContain('The nearest: "queue:print"');
});

test.each([
  ["Unknown zone America/Seattle", ["to"]],
  ["Bad request", ["from", "to"]],
])("after the error %j, the model is told to doubt %j", async (throws, keys) => {
  const args = { from: "Asia/Kolkata", at: "09:15", to: "America/Seattle" };
  const properties = { from: string, at: string, to: string };
  const box = sandbox([calls(call("convert", args)), "It failed."]);
  box.serve([
    readOnly("convert", { inputSchema: { type: "object", properties, required: Object.keys(args) }, throws }),
  ]);
  await box.run(["9:15 in Bangalore is when in Seattle?"]);
  expect(box.ollama.results()[0].match(/\w+(?= "[^"]+" is not in the request)/g)).toEqual(keys);
});

test("after an empty search for several words, the model is told to try one", async () => {
  const box = sandbox([calls(call("find", { name: "Ana's allergy" })), "none"]);
  await box.serve([{ ...FIND, text: '{"entities":[],"relations":[]}' }]).run(["what is Ana's allergy?"]);
  expect(box.ollama.results()[0]).toContain("One word");
});

test.each([
  ["has only its required arguments left", {}, ["name"]],
  ["destroys, and has no single thing left", { destructiveHint: true }, []],
])("a change that %s never loses its made-up filter", async (_case, annotations, required) => {
  const definition = { ...FIND, annotations, inputSchema: { type: "object", properties, required } };
  const box = await run(
    "clear out the old recipes",
    { name: "recipes", area: "stale" },
    { says: { area: null }, definition },
  );
  expect([box.serverCalls(), box.ollama.results()[0]]).toEqual([[], expect.stringContaining("Not run: area")]);
});

test("a call that fails without what was left out is made whole, if a small model insists", async () => {
  const args = { name: "desk light", kind: "fan" };
  const replies = [
    calls(call("find", args)),
    '{"kind":null}',
    JSON.stringify({ name: "find", parameters: args }),
    '{"kind":null}',
    '{"name":"none"}',
    "No.",
  ];
  const box = sandbox(replies, { models: SMALL }).serve([{ ...FIND, throws: "kind is needed" }]);
  await box.run(["desk light?"]);
  expect(box.serverCalls()).toEqual([{ name: "desk light" }, args]);
});
