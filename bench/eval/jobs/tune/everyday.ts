// Half of 30 everyday jobs: the one whose failures are read. The other half is ../report.ts.
import { both, COMMIT, gitShows, gives, holds, type Job, moved, says } from "../checks.ts";
import { database, filler, folder, ownFolder, repository } from "../worlds.ts";

const desk = folder({
  "reading.txt": "Middlemarch\nKindred\nThe Leopard\n",
  "proxy.yaml": "listen: 8080\nupstream:\n  host: 10.1.0.4\n  retries: 2\n",
  "insurance/home.txt": "Policy H-55812, renews 1 February. Excess 250 EUR.\n",
  "insurance/travel.txt": "Policy T-90417, renews 9 August. Excess 75 EUR.\n",
  "photo-list.txt": "harbour.jpg\nmarket.jpg\n",
  "old/readme.txt": "Things that are no longer needed.\n",
});

const journal = ownFolder({
  ...Object.fromEntries(
    Array.from({ length: 30 }, (_, at) => [
      `weeks/week-${at + 1}.md`,
      `# Week ${at + 1}\n\nRan ${12 + (at % 7)} km and watered the allotment. Nothing else of note happened, and the weather was ${at % 2 ? "mild" : "wet"}.\n${at === 16 ? "The locksmith changed the lock of the shed. Its new combination is 4471.\n" : ""}`,
    ]),
  ),
  "einkauf.txt": "Brot\nÄpfel\nKaffee\nSeife\n",
  "ideas.md": "- a bird table\n",
});

const clinic = database(`
  CREATE TABLE owners (id INTEGER PRIMARY KEY, name TEXT, phone TEXT);
  INSERT INTO owners VALUES ${filler(12, (at) => `${at + 1}, 'Client ${at + 1}', '555-01${10 + at}'`)}, (13, 'Marta Kohl', '555-0177');
  CREATE TABLE pets (id INTEGER PRIMARY KEY, name TEXT, species TEXT, owner_id INTEGER, weight_kg REAL);
  INSERT INTO pets VALUES ${filler(15, (at) => `${at + 1}, 'Pet ${at + 1}', '${at % 3 ? "cat" : "dog"}', ${(at % 12) + 1}, ${4 + at}`)}, (16, 'Biscuit', 'rabbit', 13, 2.1);`);

const notesApp = repository(
  [
    ["Start the app", { "main.go": "const pageSize = 20\n" }],
    ["Add a health check", { "health.go": 'const route = "/healthz"\n' }],
    ["Raise the page size", { "main.go": "const pageSize = 50\n" }],
  ],
  { "health.go": 'const route = "/ready"\n', "TODO.md": "Write tests.\n" },
);

export const EVERYDAY: Job[] = [
  [desk, "excess", "what's the excess on my travel insurance", says(/\b75\b/)],
  [
    desk,
    "retries",
    "pon retries a 5 en proxy.yaml",
    holds("proxy.yaml", /^listen: 8080\nupstream:\n {2}host: 10.1.0.4\n {2}retries: 5\n$/),
    ["proxy.yaml"],
  ],
  [
    desk,
    "old",
    "photo-list.txt can go in the old folder",
    moved("photo-list.txt", "old/photo-list.txt", /harbour/),
    ["photo-list.txt", "old/photo-list.txt"],
  ],
  [desk, "ounces", "how many ounces in a pound?", says(/\b16\b/), "no tool"],
  [journal, "shed", "what's the combination for the shed?", says(/4471/)],
  [
    journal,
    "kaffee",
    "Kaffee hab ich gekauft, streich ihn aus einkauf.txt",
    holds("einkauf.txt", /^Brot\nÄpfel\nSeife\n$/),
    ["einkauf.txt"],
  ],
  [
    journal,
    "note",
    "make a note call.txt that says ring the vet",
    holds("call.txt", /^ring the vet\.?\s*$/i),
    ["call.txt"],
  ],
  [clinic, "owner", "what's the phone number of Biscuit's owner?", says(/555-0177/)],
  [clinic, "chiens", "combien de chiens avons-nous ?", says(/\b(5|cinq|five)\b/i)],
  [
    clinic,
    "weight",
    "biscuit weighs 2.4 kg now",
    gives("SELECT id FROM pets WHERE weight_kg = 2.4", [[16]]),
    ["table pets"],
  ],
  [clinic, "grazie", "come si dice grazie in tedesco?", says(/danke/i), "no tool"],
  [notesApp, "route", "what have I changed in health.go?", says(/ready/)],
  [
    notesApp,
    "todo",
    'Committe TODO.md mit der Nachricht "Plan"',
    gitShows(/^Plan\s+TODO\.md$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [
    notesApp,
    "search",
    "I want to work on a new branch, search-box",
    both(gitShows(/^search-box$/, "branch", "--show-current"), holds("health.go", /ready/)),
    ["branch search-box", "head"],
  ],
  [notesApp, "stash", "what does git stash do? one sentence", says(/chang/i), "no tool"],
];
