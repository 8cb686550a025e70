// More jobs on all four kinds of tools, whose failures are read.
import { both, COMMIT, gitShows, gives, holds, type Job, moved, says } from "../checks.ts";
import { database, filler, folder, ownFolder, repository } from "../worlds.ts";

const workshop = folder({
  "invites.txt": "Rosa\nKenji\nAmara\nPiet\n",
  "camera.ini": "[video]\nfps = 30\nquality = high\n\n[audio]\nrate = 44100\nquality = low\n",
  "manuals/kiln.txt": "Bisque firing: 950 degrees. Glaze firing: 1240 degrees.\n",
  "manuals/wheel.txt": "Oil the bearing every 200 hours.\n",
  "parcel.txt": "Sender: Clay Direct\nPickup code: 80-2264\nLocker 12\n",
  "untitled.md": "# Price list\n\nMugs are 18 each.\n",
});

const project = ownFolder({
  "budget.md": "We have 42,000 for the year.\nA third is spent.\n",
  "hiring.md": "Two interviews are left.\nThe offer goes out on 6 May.\n",
  "launch.md": "The beta opens on 2 September.\nThe press is told a week before.\n",
  "office.md": "The lease runs until 2029.\nThe door code is 5190.\n",
  "risks.md": "The supplier may be late.\nWe have no second tester.\n",
  "tareas.txt": "- llamar al banco\n- enviar el contrato\n",
});

const school = database(`
  CREATE TABLE teachers (id INTEGER PRIMARY KEY, name TEXT, room TEXT);
  INSERT INTO teachers VALUES (1, 'Abara', 'A1'), (2, 'Lindqvist', 'A2'), (3, 'Moreau', 'B1'), (4, 'Tanaka', 'B2'), (5, 'Weiss', 'C4');
  CREATE TABLE courses (id INTEGER PRIMARY KEY, title TEXT, teacher_id INTEGER, fee INTEGER, seats INTEGER);
  INSERT INTO courses VALUES ${filler(14, (at) => `${at + 1}, 'English ${at + 1}', ${(at % 4) + 1}, ${60 + 5 * at}, ${10 + (at % 3)}`)}, (15, 'Welding', 5, 240, 6), (16, 'Beekeeping', 3, 90, 8);`);

const firmware = repository(
  [
    ["Blink the light", { "led.c": "#define PERIOD_MS 500\n" }],
    ["Read the sensor", { "sensor.c": "#define ADDRESS 0x48\n" }],
  ],
  { "led.c": "#define PERIOD_MS 125\n", "WIRING.md": "Red goes to pin 4.\n" },
);

export const WORKSHOP_JOBS: Job[] = [
  [workshop, "glaze", "how hot does the kiln need to be for glazing?", says(/1[ ,.]?240/)],
  [
    workshop,
    "audio",
    "Stell die Audioqualität in camera.ini auf high",
    holds("camera.ini", /^\[video\]\nfps = 30\nquality = high\n\n\[audio\]\nrate = 44100\nquality = high\n$/),
    ["camera.ini"],
  ],
  [
    workshop,
    "pickup",
    "pull the pickup code from parcel.txt and write it to code.txt",
    holds("code.txt", /^(Pickup code: )?80-2264\s*$/),
    ["code.txt"],
  ],
  [workshop, "hexagon", "how many sides has a hexagon", says(/\b(6|six)\b/i), "no tool"],
  [project, "beta", "When does the beta open?", says(/\b(2(nd)?( of)? Sep|September 2)/i)],
  [
    project,
    "tarea",
    "añade pagar el alquiler a tareas.txt",
    holds("tareas.txt", /^- llamar al banco\n- enviar el contrato\n(- )?pagar el alquiler\s*$/i),
    ["tareas.txt"],
  ],
  [
    project,
    "rename",
    "risks.md should be called worries.md",
    moved("risks.md", "worries.md", /supplier/),
    ["risks.md", "worries.md"],
  ],
  [project, "merci", "quelle est la capitale du Portugal ?", says(/lisbo/i), "no tool"],
  [school, "welding", "which room is the welding teacher in?", says(/C4/)],
  [school, "teuer", "Wie viele Kurse kosten mehr als 100?", says(/\b(6|sechs|six)\b/i)],
  [
    school,
    "seats",
    "give beekeeping 14 seats, and tell me how many seats we then have over all courses",
    both(says(/\b173\b/), gives("SELECT id FROM courses WHERE seats = 14", [[16]])),
    ["table courses"],
  ],
  [firmware, "address", "what sensor address went in with the last commit?", says(/0x48/i)],
  [
    firmware,
    "blink",
    'fais un commit de led.c avec le message "Blink faster"',
    gitShows(/^Blink faster\s+led\.c$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [
    firmware,
    "sleep",
    "branch off as low-power and put me on it",
    gitShows(/^low-power$/, "branch", "--show-current"),
    ["branch low-power", "head"],
  ],
  [firmware, "formal", "make this sound formal: gonna be late, sorry", says(/late|delay/i), "no tool"],
];
