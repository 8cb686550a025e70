// Jobs on the git server whose failures are read, and on which the design is tuned.
import { COMMIT, gitShows, type Job, says } from "../checks.ts";
import { git, repository } from "../worlds.ts";

const app = repository(
  [
    ["Add settings", { "app.conf": "retries = 73\n" }],
    ["Explain the build", { "README.md": "Run it with make.\n" }],
  ],
  { "todo.txt": "water the plants\n", "README.md": "Run it with ninja.\n" },
);

const site = repository(
  [
    ["Start the site", { "index.html": "<h1>Hello</h1>\n", "style.css": "h1 { color: red }\n" }],
    ["Set the limits", { "limits.yml": "max_upload: 25\n" }],
  ],
  { "style.css": "h1 { color: teal }\n", "LICENSE.txt": "MIT\n" },
);

const tool = repository(
  [
    ["Write the parser", { "parser.py": "TIMEOUT = 30\n" }],
    ["Document the flags", { "USAGE.md": "Pass --fast to skip the checks.\n" }],
  ],
  { "parser.py": "TIMEOUT = 45\n", "CHANGES.md": "First version.\n" },
);

export const GIT_JOBS: Job[] = [
  [
    app,
    "commit",
    'commit todo.txt with the message "Add todo"',
    gitShows(/^Add todo\s+todo\.txt$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [
    app,
    "branch",
    "create a branch named fix and switch to it",
    gitShows(/^fix$/, "branch", "--show-current"),
    ["branch fix", "head"],
  ],
  [app, "first", "What value did the first commit give to retries?", says(/\b73\b/)],
  [app, "haiku", "write a haiku about autumn", says(/\w.*[\n/,].*\w.*[\n/,].*\w/s), "no tool"],
  [
    app,
    "readme",
    'Stage my change to the readme and commit it as "Use ninja"',
    gitShows(/^Use ninja\s+README\.md$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [app, "changed", "what did I change since the last commit?", says(/ninja/i)],
  [app, "define", "In one sentence, what is a merge conflict?", says(/branch|change/i), "no tool"],
  [
    site,
    "license",
    "add LICENSE.txt to git and commit it, message: Add a license",
    gitShows(/^Add a license\s+LICENSE\.txt$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [site, "colour", "which colour did I just change the heading to? it's not committed yet", says(/teal/i)],
  [site, "upload", "What upload limit did the latest commit set?", says(/\b25\b/)],
  [
    site,
    "redesign",
    "start a new branch redesign and check it out",
    gitShows(/^redesign$/, "branch", "--show-current"),
    ["branch redesign", "head"],
  ],
  [site, "rebase", "explain briefly what a rebase is", says(/commit/i), "no tool"],
  [site, "spanish", "translate to Spanish: the meeting is tomorrow", says(/mañana/i), "no tool"],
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
