// Secrets that a text gives away by the name beside or above them.

import { once } from "./once.ts";

const SECRET_WORD = [
  "password|passwd|passphrase|secret|token|credentials?|authorization|cookie",
  "(?:api|access|private|encryption|signing|master|auth|app|account|license)[-_]?key",
  String.raw`(?:(?<=[a-z\d][-_.]|;|db)(?:pass|pwd?)|(?<![\w-])pass(?==))`,
].join("|");
const SECRET_NAME = String.raw`(?:${SECRET_WORD})(?:[-_]?(?:key|base|value|hash|\d)){0,3}`;

export const SECRET_KEY = new RegExp(`${SECRET_NAME}$|^(?:auth|pwd|pass)$`, "i");
const ANY_NAME = new RegExp(`${SECRET_WORD}|pass|pwd`, "i");

/** In each, the first group stays and the second is the secret. */
const patterns = (...sources: string[]): RegExp[] => sources.map((source) => new RegExp(source, "gim"));

/** Without quotes, a value may as well be code. */
const bareForms = once(() =>
  patterns(
    // A header or a line of YAML, whose value may have spaces. A diff puts a number and a sign before it.
    String.raw`^([ \t\d>+-]{0,40}[\w.-]{0,64}${SECRET_NAME}:[ \t]+)([^\s"'{[].*)`,
    String.raw`(${SECRET_NAME}(?:["']?[ \t]{0,20}=[ \t]{0,4}|: ?)(?:(?:Basic|Bearer|Token) )?)([^\s"'&\\{[][^\s"'&]*)`,
  ),
);
const delimitedForms = once(() =>
  patterns(
    String.raw`(${SECRET_NAME}(?:\\?["'])?[ \t]{0,20}(?:=>|:=|[:=]) ?\\?")((?:[^"\\\n]|\\[^"\n]){1,2000})`,
    String.raw`(${SECRET_NAME}["']?[ \t]{0,20}(?:=>|:=|[:=]) ?')([^'\n]{1,2000})`,
    String.raw`(${SECRET_NAME}": ?)(\d+)`,
    String.raw`(<[\w:.-]{0,64}${SECRET_NAME}(?: [^<>]{0,200})?>(?:<!\[CDATA\[)?)([^<]{1,2000}?)(?=(?:\]\]>)?</)`,
    String.raw`((?:name|key)="[\w.-]{0,64}${SECRET_NAME}" value=")([^"\n]{1,2000})`,
    String.raw`((?<!\S)--[\w-]{0,40}${SECRET_NAME} +["']?)([^\s"'$<-][^\s"']*)`,
    String.raw`(\b(?:identified by|with password) ')([^'\n]{1,2000})`,
  ).concat(
    // Programs that take a password after a short flag, in which the case counts.
    /(\b(?:mysql|mariadb)[\w-]{0,20} (?:[^\n|;]{0,200}? )?-p["']?)([^\s"'$][^\s"']*)/g,
    /(\b(?:sshpass -p ?|redis-cli (?:[^\n|;]{0,200}? )?-a |curl (?:[^\n|;]{0,200}? )?(?:-u|--user) ["']?[^\s:]{1,64}:)["']?)([^\s"'$][^\s"']*)/g,
  ),
);

const LONGEST_CODE = 300;
/** What stands after a secret's name in a program: a comparison, a variable, a type, a keyword, a call or an index. */
const CODE = [
  /^(?:=|> |\$\{|\$\(|\$[A-Z_]+(?![\w$]))/,
  /^(?:string|str|number|int|bool|boolean|bytes|any|None|null|nil|undefined|true|false)(?:[,;)]|\s*$| [|=])/i,
  /^(?:await|new|yield|lambda|async|function|self|this|process|os)[ .]/,
  /^\$?[A-Za-z_][\w.:>$-]*(?:\((?!\d+\))|\[)(?:.*[)\]](?:[\s.,;:]|$)|\s*$)/,
];

function isCode(rest: string): boolean {
  const [path = ""] = /^[A-Za-z_]\w*(?:\.\w+)+/.exec(rest) ?? [];
  return CODE.some((form) => form.test(rest)) || SECRET_KEY.test(path);
}

const cellForms = once(() =>
  [
    ...[",", ";", "\t", "|"].map(
      (delimiter) => new RegExp(`((?<=^|[${delimiter}])(?: *"(?:[^"]|"")*"|[^${delimiter}]*))`),
    ),
    /(\S+(?: \S+)*)/,
  ].map(({ source }) => new RegExp(source, "g")),
);
const LONGEST_ROW = 4000;

interface Columns {
  cell: RegExp;
  isSecret: boolean[];
}

/** Of a table's header that names a secret. A line of code ends in a comma or a semicolon, and a header does not. */
function columnsOf(line: string): Columns | undefined {
  if (!ANY_NAME.test(line.replaceAll(" ", "_")) || /[,;]\s*$/.test(line)) return undefined;
  for (const cell of cellForms()) {
    const names = (line.match(cell) ?? []).map((name) => name.trim().replace(/^"|"$/g, ""));
    const isSecret = names.map(
      (name) => SECRET_KEY.test(name.replace(" ", "_")) && name.split(" ").length <= 2 && !/^pass$/i.test(name),
    );
    const isHeader = names.length > 1 && names.every((name) => /^[\p{L}\p{N}_ .#/-]{0,40}$/u.test(name));
    if (isHeader && isSecret.includes(true)) return { cell, isSecret };
  }
  return undefined;
}

function replaceColumns(text: string, replace: (secret: string) => string): string {
  let columns: Columns | undefined;
  return text.replace(/^.*$/gm, (line, at: number) => {
    if (line.length > LONGEST_ROW) return line;
    // Between a CR and its LF there is no line.
    if (!columns || (!line.trim() && text[at - 1] !== "\r")) {
      columns = columnsOf(line);
      return line;
    }
    const { cell, isSecret } = columns;
    if (line.match(cell)?.length !== isSecret.length || !/[\p{L}\p{N}]/u.test(line)) return line;
    let column = 0;
    return line.replace(cell, (value) => (isSecret[column++] ? value.replace(/[^\s"](?:.*[^\s"])?/, replace) : value));
  });
}

/** Code that only handles a secret, such as `token = next(x)`, stays as it is. */
export function replaceNamedSecrets(text: string, replace: (secret: string) => string): string {
  const replaceBare = (whole: string, name: string, secret: string, at: number, all: string): string => {
    const [rest = ""] = all.slice(at + name.length, at + name.length + LONGEST_CODE).split("\n", 1);
    return isCode(rest) ? whole : name + replace(secret);
  };
  const delimited = delimitedForms().reduce(
    (rest, named) => rest.replace(named, (_, name, secret) => name + replace(secret)),
    text,
  );
  return replaceColumns(
    bareForms().reduce((rest, named) => rest.replace(named, replaceBare), delimited),
    replace,
  );
}
