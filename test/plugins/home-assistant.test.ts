// The profile's code, on a scripted copy of the server. `npm run test:profiles` tries it on the real one.
import { expect, test } from "bun:test";
import { orient } from "../../plugins/servers/home-assistant/orient.ts";

const DEVICES = [
  ["Hall Lamp", "light", "Hall"],
  ["'Jo''s Lamp'", "light", "Study"],
  ["Side Gate", "lock", "Yard"],
  ["Side Gate", "binary_sensor", "Yard"],
  ["Dusty", "vacuum"],
];
const listed = DEVICES.map(
  ([name, domain, area]) => `- names: ${name}\n  domain: ${domain}\n${area ? `  areas: ${area}\n` : ""}`,
);
const record = { server: "home", tool: "get_server_prompt", effect: "read", status: "ok" };
const ctx = {
  tools: [record],
  calls: [record],
  model: { parameters: 3e9 },
  tokensLeft: 8000,
  countTokens: (text) => text.length / 4,
  runsAtOnce: () => true,
  callTool: async () => ({ status: "ok", text: `Before.\n${listed.join("")}\nAfter.` }),
};
const home = await orient("home", ctx);

test("the devices are listed by domain, and the rest of the server's prompt is kept", () => {
  expect(home.text).toBe(
    "Before.\nlight: Hall Lamp (in Hall), Jo's Lamp (in Study)\nlock: Side Gate (in Yard)\nbinary_sensor: Side Gate (in Yard)\nvacuum: Dusty\n\nAfter.",
  );
});

test.each([
  ["lock the side gate", ["Side Gate"], ["name"]],
  ["start the vacuum", ["Dusty"], ["name"]],
  ["lamps off", ["Hall Lamp", "Jo's Lamp"], ["name", "area"]],
  ["tidy the hall", [], ["name", "area"]],
])("%j may mean %j, and a small model sees the filters %j", async (prompt, names, keys) => {
  const { texts } = await home.lookUp({ prompt }, ctx);
  const tool = { tool: "intent__HassTurnOn", inputSchema: { properties: { name: {}, area: {} } } };
  expect([...texts.join().matchAll(/"name":"(.*?)"/g)].map(([, name]) => name)).toEqual(names);
  expect(Object.keys(home.offer(tool, { prompt }, ctx).inputSchema.properties)).toEqual(keys);
});
