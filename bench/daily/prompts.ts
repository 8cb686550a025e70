// Everyday prompts with no tools. A model wrote them and their checks, and the default system prompt was tuned on others.

export const PROMPTS: [prompt: string, wanted: RegExp[], input?: string][] = [
  [
    "what does this mean",
    [
      /not (defined|installed|found|available)|missing|install|(cannot|can't|couldn't|could not|unable to) (find|locate)/i,
    ],
    "ModuleNotFoundError: No module named 'yaml'",
  ],
  ["how do I see which process uses port 8080", [/lsof|netstat|\bss\b|fuser/]],
  ["what's the capital of Australia", [/Canberra/]],
  ["convert 5 miles to km", [/8\.0|\b8 k/]],
  ["what is a foreign key", [/table/i, /refer|link|point/i]],
  [
    "translate to Spanish",
    [/reuni[oó]n/i, /lunes/i, /informe|reporte/i, /gracias/i],
    "The meeting is on Monday. Please bring the report. We start at ten. Thank you for your help.",
  ],
  ["list the planets in order", [/Mercury.*Venus.*Earth.*Mars.*Jupiter.*Saturn.*Uranus.*Neptune/s]],
  ["regex for a US zip code", [/\\d\{5\}|\[0-9\]\{5\}/]],
  ["fix the grammar", [/(doesn't|does not) (know|have)/i], "She don't know where the keys is."],
  ["why is this failing", [/permission|rights|access|privilege/i], "bash: ./deploy.sh: Permission denied"],
  ["Was ist der Unterschied zwischen RAM und Festplatte?", [/Speicher/i]],
  ["how do I extract a tar.gz", [/tar +-?\w*x/]],
  ["what does HTTP 429 mean", [/too many|rate/i]],
  ["python: how to reverse a list", [/\[::-1\]|reverse/]],
  [
    "summarize",
    [/Thursday/, /room|4B/i],
    "Hi all, the design review has moved from Tuesday to Thursday, because two of us are ill. It is now in room 4B. Bring your sketches.",
  ],
  ["cron line for every day at 6am", [/0 6 \* \* \*/]],
  ["comment quitter vim ?", [/:q|:wq|:x/]],
  ["name the months that have 30 days", [/April.*June.*September.*November/s]],
  ["what does this do", [/count|number of/i, /line/i], "wc -l *.py"],
  ["how long do I boil an egg so the yolk is hard", [/\b(9|10|11|12)\b/]],
];
