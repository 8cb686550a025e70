// A model wrote these files and edits. Each edit has one right result. Only the `tune` ones' failures are read.
export interface Case {
  id: string;
  name: string;
  text: string;
  prompt: string;
  wanted: string;
}

type File = [name: string, text: string];

const many = (count: number, part: (at: number) => string, between = ""): string =>
  Array.from({ length: count }, (_, at) => part(at)).join(between);
const pick = (words: string, at: number): string => words.split(" ").at(at % words.split(" ").length) ?? "";

const ini: File = [
  "app.ini",
  many(
    12,
    (at) =>
      `[${pick("server database cache mail queue search upload billing metrics backup ldap export", at)}]\nhost = 10.0.0.${at + 1}\nport = ${5000 + at}\ntimeout = 30\n`,
    "\n",
  ),
];
const todo: File = [
  "todo.txt",
  `${["buy stamps", "call the dentist", "return the drill", "water the ferns", "renew passport", "pay rent", "book train to Graz", "fix bike light", "send invoice", "clean the oven"].map((item) => `- ${item}\n`).join("")}`,
];
const python: File = [
  "tasks.py",
  `import time\n\n${many(40, (at) => `def ${pick("fetch store parse send clean", at)}_${pick("orders users prices images logs tags carts notes", at)}(item):\n    attempts = 3\n    delay = 0.5\n    return run(item, attempts, delay)\n`, "\n\n")}`,
];
const people: File = [
  "people.csv",
  `name,city,age\r\n${many(150, (at) => `${pick("Ann Bob Cleo Dan Eva Finn Gus Hana Ivo Jo", at)} ${pick("Ames Berg Cruz Diaz Egan Falk Gray Holt Ito Juhl Katz Lund Moss Nash Orr", Math.floor(at / 10))},${pick("Oslo Lima Graz Cork Pune Riga Baku", at)},${20 + (at % 47)}\r\n`)}`,
];

const compose: File = [
  "compose.yaml",
  `services:\n${many(8, (at) => `  ${pick("web api worker redis postgres proxy mailer cron", at)}:\n    image: shop/${pick("web api worker redis postgres proxy mailer cron", at)}:1.${at}\n    restart: always\n    deploy:\n      replicas: 1\n`)}`,
];
const manifest: File = [
  "package.json",
  `${JSON.stringify({ name: "shop", version: "1.4.2", private: true, scripts: { build: "tsc", test: "vitest", lint: "eslint ." }, dependencies: Object.fromEntries("axios chalk dayjs express lodash pino react zod".split(" ").map((name, at) => [name, `^${at + 1}.2.0`])) }, null, 2)}\n`,
];
const toml: File = [
  "site.toml",
  `title = "Field notes"\nlanguage = "en"\n\n${many(5, (at) => `[${pick("feed search comments images analytics", at)}]\nenabled = true\nlimit = ${10 * (at + 1)}\n`, "\n")}`,
];
const hosts: File = [
  "hosts.txt",
  many(2000, (at) => `10.${at >> 8}.${at % 256}.1\t${pick("ash birch cedar elm fir oak pine yew", at)}-${at}.lan\n`),
];
const stock: File = [
  "lager.csv",
  `\ufeffArtikel;Menge;Preis\r\n${many(300, (at) => `${pick("Schraube Mutter Dübel Nagel Haken Öse", at)} M${at + 1};${100 + at};${(at % 9) + 1},50\r\n`)}`,
];
const script: File = [
  "deploy.sh",
  `#!/bin/sh\nset -eu\n\nTARGET=staging\nKEEP=5\n\n${many(6, (at) => `${pick("build test pack upload migrate notify", at)}() {\n\techo "starting ${pick("build test pack upload migrate notify", at)}"\n\tsleep 2\n}\n`, "\n")}`,
];
const guide: File = [
  "guide.md",
  `# Cabin guide\n\n${["Arrival\n\nThe key is under the blue pot.\nCheck-in is from 15:00.", "Heating\n\nThe stove takes birch only.\nKeep the damper half open.", "Water\n\nThe pump is in the shed.\nPlease do not drink from the lake.", "Boats\n\nThere are two canoes.\nLife vests hang in the porch, and you will recieve a map.", "Leaving\n\nSweep the floor.\nCheck-out is at 11:00."].map((part) => `## ${part}\n`).join("\n")}`,
];
const limits: File = [
  "limits.go",
  `package limits\n\n${many(120, (at) => `func ${pick("Read Write Sync Scan Copy Move", at)}${pick("Disk Cache Index Queue Table Blob Page Lock Node Tree File Heap Pool Slot Ring Row Key Log Map Set", Math.floor(at / 6))}() int {\n\tconst size = 64\n\treturn size * scale\n}\n`, "\n")}`,
];
const courses: File = [
  "courses.txt",
  `${"pain lait œufs beurre farine pommes poireaux café riz savon thé".replaceAll(" ", "\n")}`,
];
const settings: File = [
  "settings.json",
  `${JSON.stringify(Object.fromEntries("editor terminal explorer search git debug".split(" ").map((name) => [name, { fontSize: 12, visible: true, theme: "light" }])), null, "\t")}\n`,
];

const cron: File = [
  "jobs.cron",
  many(
    11,
    (at) => `0 ${at} * * * ${pick("rotate sync backup prune index digest renew vacuum scan mirror ping", at)}\n`,
  ),
];
const tsconfig: File = [
  "tsconfig.json",
  `${JSON.stringify({ compilerOptions: { target: "es2022", module: "esnext", strict: false, outDir: "dist", sourceMap: true }, include: ["src", "test"] }, null, 2)}\n`,
];
const nginx: File = [
  "sites.conf",
  many(
    9,
    (at) =>
      `server {\n    server_name ${pick("www shop docs blog mail wiki cdn api git", at)}.example.org;\n    listen 80;\n    root /srv/${at};\n}\n`,
    "\n",
  ),
];
const prices: File = [
  "prices.tsv",
  `sku\tname\tprice\n${many(1999, (at) => `SKU-${at}\t${pick("mug bowl plate jug vase", at)}\t${5 + (at % 13)}.50\n`)}`,
];
const styles: File = [
  "theme.css",
  many(
    10,
    (at) =>
      `.${pick("header menu hero card badge table form modal footer toast", at)} {\r\n  color: black;\r\n  padding: 4px;\r\n}\r\n`,
    "\r\n",
  ),
];
const recipe: File = [
  "pancakes.md",
  "# Pancakes\n\n## You need\n\n- 200 g flour\n- 2 eggs\n- 300 ml milk\n- a pinch of salt\n\n## Steps\n\n1. Whisk it all untill smooth.\n2. Rest for 20 minutes.\n3. Fry in butter.\n",
];
const workflow: File = [
  "ci.yml",
  `jobs:\n${many(5, (at) => `  ${pick("build test lint package deploy", at)}:\n    runs-on: linux\n    node: 20\n    timeout: 10\n`)}`,
];
const constants: File = [
  "constants.ts",
  many(
    240,
    (at) =>
      `export const ${pick("MAX MIN DEFAULT", at)}_${pick("RETRY QUEUE PAGE BATCH CACHE POOL FRAME TOKEN ROUTE SHARD", Math.floor(at / 3))}_${pick("SIZE COUNT AGE DELAY DEPTH WIDTH RATE LIMIT", Math.floor(at / 30))} = ${at + 10};\n`,
  ),
];

const cases = (half: string, rows: [File, string, string | RegExp, string][]): Case[] =>
  rows.map(([[name, text], prompt, from, to], at) => {
    const wanted = text.replace(from, to);
    if (wanted === text) throw new Error(`The case "${prompt}" changes nothing.`);
    return { id: `${half}_${at + 1}`, name, text, prompt, wanted };
  });

export const CASES: Case[] = [
  ...cases("tune", [
    [ini, "set the cache timeout to 60 in app.ini", "5002\ntimeout = 30", "5002\ntimeout = 60"],
    [todo, "I've paid the rent, take it off todo.txt", "- pay rent\n", ""],
    [python, "send_images in tasks.py should make 5 attempts", /(send_images.*\n.*)3/, "$15"],
    [people, "Dan Katz moved to Bern, update people.csv", /(Dan Katz),\w+/, "$1,Bern"],
    [ini, "Ändere in app.ini den Port vom Mailserver auf 2525", "5003", "2525"],
    [people, "add Kim Park from Seoul, 52, to people.csv", /$/, "Kim Park,Seoul,52\r\n"],
    [people, "Eva Cruz is 31 now (people.csv)", /(Eva Cruz,\w+),\d+/, "$1,31"],
    [people, "borra a Gus Holt de people.csv", /Gus Holt.*\r\n/, ""],
    [python, "lower the delay of parse_logs to 0.1 in tasks.py", /(parse_logs.*\n.*\n.*)0.5/, "$10.1"],
    [todo, "in todo.txt it's the saw I have to return, not the drill", "drill", "saw"],
    [compose, "scale the worker to 4 replicas in compose.yaml", /(worker:1.2\n.*\n.*\n.*)1/, "$14"],
    [manifest, "bump the version in package.json to 1.5.0", "1.4.2", "1.5.0"],
    [toml, "turn off comments in site.toml", "[comments]\nenabled = true", "[comments]\nenabled = false"],
    [hosts, "in hosts.txt, oak-1213.lan now has the address 10.9.9.9", /\S+(\toak-1213)/, "10.9.9.9$1"],
    [stock, "Setz in lager.csv die Menge von Nagel M148 auf 12", "Nagel M148;247", "Nagel M148;12"],
    [script, "deploy.sh should target production instead of staging", "TARGET=staging", "TARGET=production"],
    [guide, "check-out is at 10:00 now, fix guide.md", "11:00", "10:00"],
    [limits, "make the size in SyncHeap 128 (limits.go)", /(SyncHeap.*\n.*)64/, "$1128"],
    [courses, "enlève le riz de courses.txt", "riz\n", ""],
    [settings, "set the terminal font size to 16 in settings.json", /("terminal".*\n.*)12/, "$116"],
    [manifest, "remove the lodash dependency from package.json", /.*"lodash".*\n/, ""],
    [compose, "en compose.yaml, cambia la imagen de redis a redis:7", "shop/redis:1.3", "redis:7"],
    [guide, "fix the typo recieve in guide.md", "recieve", "receive"],
    [hosts, "delete the line for elm-803.lan from hosts.txt", /.*\telm-803.lan\n/, ""],
  ]),
  ...cases("report", [
    [cron, "run the backup at 4 instead of 2 in jobs.cron", "0 2 * * * backup", "0 4 * * * backup"],
    [tsconfig, "turn strict on in tsconfig.json", '"strict": false', '"strict": true'],
    [tsconfig, "drop sourceMap from tsconfig.json", /,\n.*"sourceMap".*/, ""],
    [nginx, "blog.example.org should listen on 8081, see sites.conf", /(blog.example.org;\n.*)80/, "$18081"],
    [prices, "SKU-1377 costs 19.90 now, update prices.tsv", /(SKU-1377\t\w+\t).*/, "$119.90"],
    [prices, "take SKU-208 out of prices.tsv", /SKU-208\t.*\n/, ""],
    [styles, "make the footer's color navy in theme.css", /(\.footer.*\r\n.*)black/, "$1navy"],
    [styles, "Setze in theme.css das padding von .card auf 12px", /(\.card.*\r\n.*\r\n.*)4px/, "$112px"],
    [recipe, "pancakes.md: it's 3 eggs, not 2", "2 eggs", "3 eggs"],
    [recipe, "correct the spelling of untill in pancakes.md", "untill", "until"],
    [workflow, "use node 22 for the lint job in ci.yml", /(lint:\n.*\n.*)20/, "$122"],
    [workflow, "en ci.yml, sube el timeout de deploy a 45", /(deploy:\n.*\n.*\n.*)10/, "$145"],
    [constants, "MAX_RETRY_COUNT in constants.ts should be 9", /(MAX_RETRY_COUNT = )\d+/, "$19"],
    [cron, "add a line to jobs.cron: 30 6 * * 1 report", /$/, "30 6 * * 1 report\n"],
    [toml, "把 site.toml 里 search 的 limit 改成 25", "limit = 20", "limit = 25"],
    [script, "in deploy.sh the upload step should sleep 10 seconds", /(starting upload"\n\tsleep )2/, "$110"],
    [stock, "Öse M66 kostet jetzt 7,90, bitte in lager.csv ändern", /(Öse M66;\d+;).*50/, "$17,90"],
    [courses, "remplace le café par du chocolat dans courses.txt, écris juste chocolat", "café", "chocolat"],
    [settings, "cambia il tema dell'editor in dark in settings.json", /("editor".*\n.*\n.*\n.*)light/, "$1dark"],
    [toml, 'rename the site to "Trail notes" in site.toml', "Field notes", "Trail notes"],
  ]),
];
