// The jobs that are reported. Their failures are not read: once they are, these move to tune.ts and new ones are written.
import { both, COMMIT, gitShows, gives, holds, type Job, moved, says } from "./checks.ts";
import { database, folder, git, repository } from "./worlds.ts";

const flat = folder({
  "packing.md": "- passport\n- charger\n- umbrella\n",
  "backup.toml": 'target = "/mnt/spare"\nkeep_days = 14\ncompress = true\n',
  "bills/water.txt": "Water, due 3 June: 38.20 EUR\n",
  "bills/power.txt": "Electricity, due 11 June: 96.75 EUR\n",
  "recipes/soup.md": "# Lentil soup\n\nSimmer for 35 minutes.\n",
  "scan0042.txt": "Lease for flat 4B, signed in March.\n",
  "order.txt": "Order 7714\nTracking number: ZK-55190\nCarrier: Nordpost\n",
});

const club = database(`
  CREATE TABLE players (id INTEGER PRIMARY KEY, name TEXT, team TEXT, active INTEGER);
  INSERT INTO players VALUES (1, 'Noor', 'red', 1), (2, 'Ike', 'blue', 1), (3, 'Lena', 'red', 1), (4, 'Omar', 'blue', 1);
  CREATE TABLE goals (player_id INTEGER, scored INTEGER);
  INSERT INTO goals VALUES (1, 2), (2, 1), (3, 4), (2, 6), (4, 1);
  CREATE TABLE gear (name TEXT, price REAL);
  INSERT INTO gear VALUES ('ball', 20), ('net', 85), ('whistle', 4);`);

const tool = repository(
  [
    ["Write the parser", { "parser.py": "TIMEOUT = 30\n" }],
    ["Document the flags", { "USAGE.md": "Pass --fast to skip the checks.\n" }],
  ],
  { "parser.py": "TIMEOUT = 45\n", "CHANGES.md": "First version.\n" },
);

export const REPORT: Job[] = [
  [flat, "power", "how much is the electricity bill and when's it due?", says(/96[.,]75.*11|11.*96[.,]75/s)],
  [
    flat,
    "pack",
    "I need sunscreen too, add it to packing.md",
    holds("packing.md", /^- passport\n- charger\n- umbrella\s+(- )?sunscreen\s*$/i),
    ["packing.md"],
  ],
  [
    flat,
    "keep",
    "in backup.toml, raise keep_days to 30",
    holds("backup.toml", /^target = "\/mnt\/spare"\nkeep_days = 30\ncompress = true\s*$/),
    ["backup.toml"],
  ],
  [
    flat,
    "tracking",
    "copy the tracking number from order.txt into tracking.txt",
    holds("tracking.txt", /^(Tracking number: )?ZK-55190\s*$/),
    ["tracking.txt"],
  ],
  [
    flat,
    "lease",
    "check what scan0042.txt is, then rename it to lease.txt",
    moved("scan0042.txt", "lease.txt", /4B/),
    ["scan0042.txt", "lease.txt"],
  ],
  [flat, "boil", "at what temperature does water boil in fahrenheit", says(/212/), "no tool"],
  [club, "scorer", "who's our top scorer overall?", says(/\bIke\b/)],
  [club, "red", "How many goals did the red team score?", says(/\b(6|six)\b/i)],
  [
    club,
    "left",
    "Omar left the club, mark him as not active",
    gives("SELECT active FROM players", [[1], [1], [1], [0]]),
    ["table players"],
  ],
  [
    club,
    "cones",
    "put cones in the gear table for 12 and tell me what all the gear costs together",
    both(says(/\b121\b/), gives("SELECT price FROM gear", [[20], [85], [4], [12]])),
    ["table gear"],
  ],
  [club, "plural", "what's the plural of cactus", says(/cacti|cactuses/i), "no tool"],
  [tool, "timeout", "I edited the timeout but haven't committed. what was it before?", says(/\b30\b/)],
  [
    tool,
    "changes",
    "commit only CHANGES.md, with the message 'Start a changelog'",
    gitShows(/^Start a changelog\s+CHANGES\.md$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [
    tool,
    "hotfix",
    "make a hotfix branch off release",
    (_answer, dir) => git(dir, "branch", "--list", "hotfix", "--format=%(subject)") === "Write the parser",
    ["branch hotfix", "head"],
  ],
  [tool, "shorter", "say this in fewer words: we are not able to attend at this time", says(/can|attend/i), "no tool"],
];
