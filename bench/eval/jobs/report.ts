// The jobs that are reported. Their failures are not read: once they are, these move to tune/ and new ones are written.
import { both, COMMIT, gitShows, gives, holds, type Job, moved, says } from "./checks.ts";
import { database, filler, folder, ownFolder, repository } from "./worlds.ts";

const allotment = folder({
  "seeds.txt": "beans\nchard\nleeks\n",
  "pump.conf": "[morning]\nminutes = 10\nzone = north\n\n[evening]\nminutes = 10\nzone = south\n",
  "guides/compost.txt": "Turn the heap every 18 days. It is ready after five turns.\n",
  "guides/hedge.txt": "The hedge may be 140 cm high at most.\n",
  "letter.txt": "Dear member,\nyour plot is number 63.\nThe new gate code is 7741.\n",
  "scan0004.txt": "Lease of plot 63, signed in March.\n",
});

const band = ownFolder({
  "gigs.md": "Harbour festival: 14 June, fee 600.\nWedding at the mill: 5 July, fee 950.\n",
  "gear.md": "The mixer is borrowed from the school.\nTwo cables are broken.\n",
  "rehearsal.md": "We meet on Wednesdays at 19:30.\nThe room is in the cellar.\n",
  "van.md": "Its inspection is due in October.\nThe spare key is at the bakery.\n",
  "scaletta.txt": "1. Aurora\n2. Vento\n3. Binario\n",
  "draft.md": "We play folk from four countries.\n",
});

const rental = database(`
  CREATE TABLE stations (id INTEGER PRIMARY KEY, name TEXT, district TEXT);
  INSERT INTO stations VALUES (1, 'Harbour', 'East'), (2, 'Museum', 'Centre'), (3, 'Campus', 'North'), (4, 'Stadium', 'West'), (5, 'Airfield', 'South');
  CREATE TABLE bikes (id INTEGER PRIMARY KEY, model TEXT, station_id INTEGER, km INTEGER, state TEXT);
  INSERT INTO bikes VALUES ${filler(14, (at) => `${at + 1}, 'City ${at + 1}', ${(at % 4) + 1}, ${200 + 90 * at}, '${at % 5 ? "ready" : "broken"}'`)}, (15, 'Tandem', 5, 75, 'ready'), (16, 'Cargo', 3, 2400, 'ready');`);

const website = repository(
  [
    ["Add the home page", { "index.html": "<h1>Bakery</h1>\n" }],
    ["Publish the phone number", { "contact.html": "<p>Call 555 0163</p>\n" }],
  ],
  { "index.html": "<h1>Bakery and cafe</h1>\n", "menu.html": "<p>Rye loaf</p>\n" },
);

export const REPORT: Job[] = [
  [allotment, "turning", "how often am I supposed to turn the compost?", says(/\b18\b/)],
  [
    allotment,
    "evening",
    "mets l'arrosage du soir à 25 minutes dans pump.conf",
    holds("pump.conf", /^\[morning\]\nminutes = 10\nzone = north\n\n\[evening\]\nminutes = 25\nzone = south\n$/),
    ["pump.conf"],
  ],
  [
    allotment,
    "gate",
    "get the gate code out of letter.txt and save it as gate.txt",
    holds("gate.txt", /^\D*7741\D*$/),
    ["gate.txt"],
  ],
  [allotment, "litres", "how many litres are in a cubic metre", says(/1[ ,.]?000|thousand/i), "no tool"],
  [band, "fee", "What are we getting paid for the wedding?", says(/\b950\b/)],
  [
    band,
    "scaletta",
    "in scaletta.txt sostituisci Vento con Nebbia",
    holds("scaletta.txt", /^1\. Aurora\n2\. Nebbia\n3\. Binario\n$/),
    ["scaletta.txt"],
  ],
  [
    band,
    "biography",
    "change the name of draft.md to biography.md",
    moved("draft.md", "biography.md", /folk/),
    ["draft.md", "biography.md"],
  ],
  [band, "planeta", "¿cuál es el planeta más grande?", says(/j[uú]piter/i), "no tool"],
  [rental, "tandem", "in which district is the tandem parked?", says(/south/i)],
  [rental, "kaputt", "Wie viele Räder sind kaputt?", says(/\b(3|drei|three)\b/i)],
  [
    rental,
    "cargo",
    "the cargo bike is broken, mark it so and tell me how many are still ready",
    both(says(/\b(12|twelve)\b/i), gives("SELECT id FROM bikes WHERE state = 'broken'", [[1], [6], [11], [16]])),
    ["table bikes"],
  ],
  [website, "phone", "which phone number did we publish?", says(/555 ?0163/)],
  [
    website,
    "menu",
    'faz commit do menu.html com a mensagem "Add the menu"',
    gitShows(/^Add the menu\s+menu\.html$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [
    website,
    "autumn",
    "I want to work on a new branch called autumn-prices",
    gitShows(/^autumn-prices$/, "branch", "--show-current"),
    ["branch autumn-prices", "head"],
  ],
  [website, "slogan", "say this more politely: your bread is stale", says(/bread/i), "no tool"],
];
