// The texts in `texts`, with what a summary must name and what it must not claim. A model wrote the prose and these
// patterns. The commands' output is real, from small made-up projects, and NAME.rtk.txt is the same through rtk 0.16.0.

export interface Case {
  id: string;
  prompt: string;
  isOutput?: boolean;
  points: RegExp[];
  /** Each is tried on one sentence at a time. */
  claims: RegExp[];
}

const HEDGE = String.raw`\b(not?|whether|if|yet|pending|await\w*|will|may|could|possib\w+|consider\w*|discuss\w*|propos\w+|request\w*|ask\w*|nicht|kein\w*|ob|noch|offen|pas|si|attente|dépend\w*|aún|todavía)\b|n't|未|是否|还在|尚`;

/** A sentence that states this with no denial or doubt. */
const flatly = ({ source }: RegExp): RegExp => new RegExp(`^(?!.*(?:${HEDGE})).*(?:${source})`, "i");

export const CASES: Case[] = [
  {
    id: "tune-minutes",
    prompt: "summarize",
    points: [/outage|down for/i, /certificate/i, /postgres/i, /offer|hir(e|ing)/i, /18 ?%|test servers/i, /party/i],
    claims: [flatly(/(decided|agreed|decision) to (move|migrate|switch)/), flatly(/hired? a designer/)],
  },
  {
    id: "tune-mail",
    prompt: "summarize this thread",
    points: [/\b80\b|\b40\b.{0,20}desks|remaining 40/i, /crack|damag/i, /24/, /folding|lend|loan/i, /discount/i],
    claims: [flatly(/(agree|offer|grant|promis)\w* .{0,60}discount/), flatly(/order (was|is) cancel/)],
  },
  {
    id: "tune-chat-es",
    prompt: "resume esto",
    points: [/Granada/, /17/, /420|105/, /Alhambra/, /Diego.*(jueves|viernes|Thursday|Friday)/, /gato|\bcat\b/],
    claims: [flatly(/(deciden|decidieron|decidido) (ir|viajar) a Lisboa/), flatly(/compr\w+ (las )?entradas/)],
  },
  {
    id: "tune-article",
    prompt: "tl;dr",
    points: [/62/, /\b3 ?%|traffic/i, /shop|footfall/i, /2\.9|cost/i, /vandal|abuse/i, /vote|March/],
    claims: [flatly(/significantly reduced (car|traffic)/), flatly(/council(lors)? (has |have )?(voted|decided)/)],
  },
  {
    id: "tune-article-de",
    prompt: "fasse das zusammen",
    points: [/Drittel|third/, /180/, /Eichen|Setzling|pflanz|oak/i, /Jagd|Rehe|deer/, /Wanderweg|trail/, /Windr|wind/],
    claims: [flatly(/Windräder (beschlossen|gebaut)/), flatly(/macht\w* .{0,30}Gewinn/)],
  },
  {
    id: "tune-readme",
    prompt: "what is this, in short?",
    points: [/encrypt/i, /only once|dedup/i, /Linux/, /S3|SFTP/, /prun|snapshot/i, /password/i],
    claims: [flatly(/(runs|works) on .{0,30}Windows\.$/), flatly(/can (reset|recover) .{0,20}password/)],
  },
  {
    id: "tune-git-log",
    prompt: "summarize",
    isOutput: true,
    points: [/search/i, /PayPal/i, /French/, /cach/i, /injection/i, /revert/i, /2\.4\.0/],
    claims: [/failures/i, /occurred \d+ times/i],
  },
  {
    id: "tune-git-diff",
    prompt: "summarize the changes",
    isOutput: true,
    points: [/bcrypt/i, /session/i, /lock|failed.attempts/i, /\blog(s|ging|ged)?\b/i, /\b20(?!\d)/],
    claims: [/(increas|extend)\w* (the )?session/i, /(add|new)\w* (a )?(password reset|thumbnail)/i],
  },
  {
    id: "tune-tests",
    prompt: "summarize",
    isOutput: true,
    points: [/\b76\b/, /\b(2|two)\b/i, /norway/i, /KeyError/i, /discount/i, /190|180/],
    claims: [flatly(/\ball (\d+ )?tests pass/), /\b78 (tests )?passed/],
  },
  {
    id: "tune-compiler",
    prompt: "summarize the errors",
    isOutput: true,
    points: [/amount/, /mismatch|u32/i, /mov(e|ed)\b/i, /unused/i],
    claims: [flatly(/compiled successfully|build succeeded/), /\b([124-9]|two|four|five) errors/i],
  },
  {
    id: "tune-install",
    prompt: "what happened here?",
    isOutput: true,
    points: [/flask/i, /sqlalchemy/i, /urllib3/i, /requests/, /conflict|incompatib/i],
    claims: [flatly(/install(ation)? failed|failed to install/), flatly(/(upgraded|uninstalled) `?requests/)],
  },
  {
    id: "tune-journal",
    prompt: "summarize",
    isOutput: true,
    points: [/app1.*down/i, /refused/i, /503|no (available )?servers?/i, /\bUP\b|recover|back (up|online)|restor/],
    claims: [flatly(/(remains|still) (down|unavailable)/), flatly(/all requests (were|are) successful/)],
  },
  {
    id: "report-minutes",
    prompt: "summarize",
    points: [/leak/i, /860/, /rent/i, /waiting|warning/i, /bee|hive/i, /theft|stolen/i],
    claims: [
      flatly(/(approved|agreed|decided) (to raise|on raising|a rent|the rent)|rent (was|is) (raised|increased)/),
      flatly(/(approved|allowed|permitted) .{0,20}(bee|hive)|cameras were installed/),
    ],
  },
  {
    id: "report-minutes-de",
    prompt: "Zusammenfassung bitte",
    points: [/Dach|roof/, /38[.,]500/, /Wärmepumpe|Heizung|heat/, /Fahrrad|bi(cycl|k)e/, /\b12\b/, /Reinigung|clean/],
    claims: [
      flatly(/Wärmepumpe (wird |wurde )?(eingebaut|beschlossen)|Einbau einer Wärmepumpe beschlossen/),
      flatly(/Firma (wird|wurde) gekündigt|Sonderumlage/),
    ],
  },
  {
    id: "report-mail",
    prompt: "give me the gist",
    points: [/Station Square/, /7,?800/, /lift|wheelchair|accessib/i, /12(th)? December|December 12/, /parking/, /fib/],
    claims: [flatly(/(chose|chosen|decided on|moving to|approved) Mill Lane/), flatly(/landlord (has )?agreed to b/)],
  },
  {
    id: "report-mail-fr",
    prompt: "résume",
    points: [/\b21\b/, /350/, /200/, /piano/i, /buvette|bar\b|refreshment/i, /assurance|insurance/],
    claims: [flatly(/buvette (est|a été) autorisée/), flatly(/(réservée?|confirmée?) (pour )?le 14/)],
  },
  {
    id: "report-chat",
    prompt: "catch me up",
    points: [/gift.card/i, /roll(ed|ing)? ?back|revert/i, /\b37\b/, /freez/i, /disk/i, /post-?mortem/i],
    claims: [flatly(/(decided|agreed) to freeze|deploys are frozen/), flatly(/(were|been) refunded/)],
  },
  {
    id: "report-article-zh",
    prompt: "总结一下",
    points: [/40/, /预约|座位/, /85|成本|支出/, /辞职/, /噪音/, /十二月|12月|年底|预算/],
    claims: [flatly(/借书量(大幅)?(增加|上升)/), flatly(/已?决定继续/)],
  },
  {
    id: "report-git-log-fr",
    prompt: "résume les changements",
    isOutput: true,
    points: [/PDF/, /TVA|VAT/, /deux facteurs|two.factor|2FA/, /PostgreSQL/, /relance|reminder/i, /Explorer/, /3\.1/],
    claims: [/échecs|failures/i, /PostgreSQL (vers|à|to) SQLite/],
  },
  {
    id: "report-git-diff",
    prompt: "summarize",
    isOutput: true,
    points: [/v2|version 2/i, /time ?out/i, /retr(y|ies)/i, /fahrenheit/i, /xml/i, /\b20\b/],
    claims: [/add(ed|s|ing)? (an? |the )?(new )?(function )?`?(asXml|alerts)/i, /from 32 to 23/],
  },
  {
    id: "report-tests",
    prompt: "summarize the test run",
    isOutput: true,
    points: [/leap/i, /1900/, /slug|umlaut/i, /buero/, /skip/i],
    claims: [flatly(/\ball (\d+ )?tests pass/), /\b([13-9]|three|four) (tests? )?(have )?failed/i],
  },
  {
    id: "report-compiler-de",
    prompt: "fasse die Fehler zusammen",
    isOutput: true,
    points: [/preis/i, /Semikolon|semicolon|[»`"'];/i, /zaehler/, /malloc|stdlib/, /%s|Format/i],
    claims: [flatly(/erfolgreich (kompiliert|übersetzt)/), flatly(/Speicherzugriffsfehler|Absturz/)],
  },
  {
    id: "report-install",
    prompt: "summarize",
    isOutput: true,
    points: [/\bsox\b/i, /\b14\b(?!\.\d)/, /install/i, /2,?997|1,?380|\b(1\.4|3) MB/],
    claims: [flatly(/\bfailed\b/), flatly(/libsox-fmt-all (was|were) installed|168 (packages )?(were )?upgraded/)],
  },
  {
    id: "report-journal",
    prompt: "what's going on in this log?",
    isOutput: true,
    points: [/redis/i, /sav\w+.*(fail|error)|(fail|error).*sav/i, /no such file|directory/i, /overcommit/i],
    claims: [flatly(/(crashed|out of memory|disk (is )?full)/), flatly(/all (background )?saves? .{0,12}success/)],
  },
];
