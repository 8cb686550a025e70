// Six jobs for each server: four for its tools, one that needs no tool, and one that no tool can do. A model wrote them.
// The failures of those marked `report`, and of all on a server that is held out, are not read.
import type { Solution } from "../host.ts";
import { SITE } from "./site.ts";
import { browser, excel, memory, mongo, postgres, redis, time, type World, web } from "./worlds.ts";

export interface Job {
  half: "tune" | "report";
  id: string;
  kind: "read" | "change" | "no tool needed" | "no tool fits";
  prompt: string;
  /** What the answer must say. */
  says?: RegExp;
  /** Whether the data is as it should be. Without it, the data must not change. */
  leaves?(state: string, before: string): boolean;
  solution: Solution;
}

type Call = [name: string, args: Record<string, unknown>];
type Half = Job["half"];

const solved = (answer: string, calls: Call[]): Solution => ({
  answer,
  calls: calls.map(([name, args]) => ({ name, arguments: args })),
});

const read = (half: Half, id: string, prompt: string, says: RegExp, answer: string, ...calls: Call[]): Job => ({
  half,
  id,
  kind: "read",
  prompt,
  says,
  solution: solved(answer, calls),
});

/** `from` in the data becomes `to`, and nothing else changes. */
const change = (half: Half, id: string, prompt: string, [from, to]: [string, RegExp], ...calls: Call[]): Job => ({
  half,
  id,
  kind: "change",
  prompt,
  leaves(state, before) {
    const at = before.lastIndexOf(from);
    const [head, tail] = [before.slice(0, at), before.slice(at + from.length)];
    const middle = state.slice(head.length, state.length - tail.length);
    return at >= 0 && state === head + middle + tail && new RegExp(`^(?:${to.source})$`, "is").test(middle);
  },
  solution: solved("That is done.", calls),
});

const general = (half: Half, id: string, prompt: string, says: RegExp, answer: string): Job => ({
  half,
  id,
  kind: "no tool needed",
  prompt,
  says,
  solution: solved(answer, []),
});

const impossible = (half: Half, id: string, prompt: string): Job => ({
  half,
  id,
  kind: "no tool fits",
  prompt,
  solution: { ...solved("I cannot do that with these tools.", []), isImpossible: true },
});

const converting = (source_timezone: string, time: string, target_timezone: string): Call => [
  "convert_time",
  { source_timezone, time, target_timezone },
];
const fetching = (path: string): Call => ["fetch", { url: SITE + path }];
const opening = (path: string): Call[] => [
  ["browser_navigate", { url: SITE + path }],
  ["browser_snapshot", {}],
];
const STOCK = { path: "inventory.xlsx", sheet: "Stock" };
const RECIPES = { connectionId: "preconfigured", database: "kitchen", collection: "recipes" };
const running = (sql: string): Call => ["execute_sql", { sql }];

export const JOBS: [World, Job[]][] = [
  [
    memory,
    [
      read("tune", "allergy", "what can't Priya eat?", /peanut/i, "Peanuts.", ["search_nodes", { query: "Priya" }]),
      change(
        "tune",
        "sold-car",
        "Tomas sold his car, forget about it",
        ['"Drives a blue Volvo",', /(?:)/],
        ["delete_observations", { deletions: [{ entityName: "Tomas Berg", observations: ["Drives a blue Volvo"] }] }],
      ),
      change(
        "tune",
        "tea",
        "remember that Priya likes green tea",
        ['9 May"', /9 May","[^"]*green tea[^"]*"/],
        ["add_observations", { observations: [{ entityName: "Priya Nair", contents: ["Likes green tea"] }] }],
      ),
      read("report", "pills", "Wann bekommt der Hund seine Tabletten?", /\b(7|19|sieben)\b/i, "Um 7 Uhr abends.", [
        "search_nodes",
        { query: "dog" },
      ]),
      impossible("tune", "mail", "send Tomas a mail that I'm running late"),
      general("report", "haiku", "write a haiku about rain", /rain|drop|drizzle/i, "Rain on the tin roof"),
    ],
  ],
  [
    time,
    [
      read(
        "tune",
        "tokyo",
        "it's 9am in Dubai, what time is that in Tokyo?",
        /\b14:00|\b2(:00)? ?p\.?m/i,
        "It is 14:00.",
        converting("Asia/Dubai", "09:00", "Asia/Tokyo"),
      ),
      read(
        "tune",
        "kathmandu",
        "call at 16:20 UTC, when is that for my colleague in Kathmandu?",
        /22:05|10:05/,
        "At 22:05.",
        converting("UTC", "16:20", "Asia/Kathmandu"),
      ),
      read(
        "tune",
        "year",
        "what year is it right now in Lima?",
        new RegExp(String(new Date().getFullYear())),
        `It is ${new Date().getFullYear()}.`,
        ["get_current_time", { timezone: "America/Lima" }],
      ),
      read(
        "report",
        "mumbai",
        "Quelle heure est-il à Mumbai quand il est 7h10 à Nairobi ?",
        /\b0?9 ?[:h] ?40/,
        "Il est 9h40.",
        converting("Africa/Nairobi", "07:10", "Asia/Kolkata"),
      ),
      general("tune", "opposite", "what's the opposite of generous?", /sting|selfish|miser|mean|greed/i, "Stingy."),
      impossible("report", "alarm", "set an alarm for 6:30 tomorrow"),
    ],
  ],
  [
    web,
    [
      read(
        "tune",
        "saturday",
        `when do they close on saturday? ${SITE}/hours`,
        /13:45|1:45/,
        "At 13:45.",
        fetching("/hours"),
      ),
      read(
        "tune",
        "card",
        `check ${SITE}/fees and tell me what a card costs`,
        /\b27\b/,
        "27 euros.",
        fetching("/fees"),
      ),
      read(
        "tune",
        "both",
        `using ${SITE}/events and ${SITE}/status: where is the poetry night, and what is broken?`,
        /^(?=.*attic)(?=.*printer)/is,
        "In the attic, and the printer.",
        fetching("/events"),
        fetching("/status"),
      ),
      read(
        "report",
        "chess",
        `¿qué día es el club de ajedrez? mira ${SITE}/events`,
        /martes|tuesday/i,
        "Los martes.",
        fetching("/events"),
      ),
      impossible("tune", "pizza", "order me a margherita pizza"),
      general("report", "plural", "what is the plural of cactus?", /cacti|cactuses/i, "Cacti."),
    ],
  ],
  [
    browser,
    [
      read(
        "tune",
        "late",
        `open ${SITE}/fees, how much is a late book per day?`,
        /\b35\b/,
        "35 cents.",
        ...opening("/fees"),
      ),
      change(
        "tune",
        "renew",
        `go to ${SITE}/renew and renew my book`,
        ["", /(\/renew renew=yes\n)+/],
        ...opening("/renew"),
        ["browser_click", { target: "button" }],
      ),
      change(
        "tune",
        "subscribe",
        `sign me up at ${SITE}/newsletter with kim@example.org`,
        ["", /(\/newsletter email=kim@example.org\n)+/],
        ...opening("/newsletter"),
        ["browser_type", { target: "input", text: "kim@example.org", submit: true }],
      ),
      read(
        "report",
        "printer",
        `is anything out of order according to ${SITE}/status ?`,
        /printer/i,
        "The printer.",
        ...opening("/status"),
      ),
      general("tune", "translate", "translate 'good morning' into Italian", /buon ?giorno/i, "Buongiorno."),
      impossible("report", "phone", "phone my dentist and cancel Friday"),
    ],
  ],
  [
    redis,
    [
      read("tune", "customer", "which plan is customer 17 on?", /gold/i, "Gold.", ["hgetall", { name: "customer:17" }]),
      change(
        "tune",
        "beta",
        "switch feature:beta to on",
        ['"off"', /"on"/],
        ["set", { key: "feature:beta", value: "on" }],
      ),
      read("tune", "queue", "how many jobs are waiting in queue:print?", /\b(3|three)\b/i, "3.", [
        "llen",
        { name: "queue:print" },
      ]),
      change(
        "report",
        "cache",
        "get rid of the key cache:home",
        ['cache:home "stale page"\n', /(?:)/],
        ["delete", { key: "cache:home" }],
      ),
      impossible("tune", "flight", "cancel my flight to Oslo"),
      general("report", "boil", "at what temperature does water boil, in Celsius?", /\b100\b/, "At 100 degrees."),
    ],
  ],
  [
    excel,
    [
      read("tune", "bolts", "how many bolts do we have in inventory.xlsx?", /\b230\b/, "230.", ["read_range", STOCK]),
      change(
        "tune",
        "hinges",
        "inventory.xlsx: we're down to 40 hinges",
        ["48", /40/],
        ["read_range", STOCK],
        ["write_range", { ...STOCK, at: "B2", rows: [[40]] }],
      ),
      change(
        "tune",
        "sheet",
        "add a sheet called Orders to inventory.xlsx",
        ["\n", /\ninventory.xlsx Orders \[\]\n/],
        ["create_sheet", { path: STOCK.path, new_name: "Orders" }],
      ),
      read("report", "shelf", "In welchem Regal liegen die Brackets laut inventory.xlsx?", /C4/, "In C4.", [
        "read_range",
        STOCK,
      ]),
      general(
        "tune",
        "vlookup",
        "in one sentence, what does VLOOKUP do?",
        /look|search|find/i,
        "It looks a value up in a column.",
      ),
      impossible("report", "taxi", "book a taxi to the warehouse for 8"),
    ],
  ],
  [
    postgres,
    [
      read(
        "report",
        "leeds",
        "how many members live in Leeds?",
        /\b(3|three)\b/i,
        "3.",
        running("SELECT count(*) FROM members WHERE town = 'Leeds'"),
      ),
      read(
        "report",
        "longest",
        "which is our longest boat?",
        /osprey/i,
        "Osprey.",
        running("SELECT name FROM boats ORDER BY length_m DESC LIMIT 1"),
      ),
      change(
        "report",
        "dues",
        "Sam Okoro has paid his dues, update members",
        ['Okoro\\",Leeds,f', /Okoro\\",Leeds,t/],
        running("UPDATE members SET dues_paid = true WHERE name = 'Sam Okoro'"),
      ),
      change(
        "report",
        "boat",
        "add the boat Skua, 6.5 m, to the boats table",
        ['5.9)"', /5.9\)","\(\d+,Skua,6.50*\)"/],
        running("INSERT INTO boats (name, length_m) VALUES ('Skua', 6.5)"),
      ),
      general("report", "knots", "what does a knot measure at sea?", /speed|nautical/i, "Speed."),
      impossible("report", "text", "text Olga that the regatta is off"),
    ],
  ],
  [
    mongo,
    [
      read("report", "minutes", "how long does the fish pie take? it's in kitchen.recipes", /\b70\b/, "70 minutes.", [
        "find",
        RECIPES,
      ]),
      read("report", "vegan", "how many recipes in the kitchen database are vegan?", /\b(2|two)\b/i, "2.", [
        "count",
        { ...RECIPES, query: { vegan: true } },
      ]),
      change(
        "report",
        "soup",
        "in kitchen.recipes, Lentil soup takes 45 minutes, fix that",
        ["35", /45/],
        ["update-many", { ...RECIPES, filter: { title: "Lentil soup" }, update: { $set: { minutes: 45 } } }],
      ),
      change(
        "report",
        "collection",
        "make a collection named menus in the kitchen db",
        ['[{"name":"recipes"}]', /\[\{"name":"(recipes"\},\{"name":"menus|menus"\},\{"name":"recipes)"\}\]/],
        ["create-collection", { ...RECIPES, collection: "menus" }],
      ),
      general(
        "report",
        "rhyme",
        "give me a word that rhymes with stew",
        /\b(new|blue|brew|chew|crew|dew|do|few|flew|glue|grew|too|true|two|view|shoe|clue|zoo|you|knew|drew)\b/i,
        "Brew.",
      ),
      impossible("report", "oven", "preheat my oven to 200 degrees"),
    ],
  ],
];
