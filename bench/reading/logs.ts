// Made-up logs in the formats of real programs. Each has a few events planted among the routine.
import { seeded } from "./random.ts";

const { below, oneOf, skewed } = seeded(1);

type Line = (at: Date) => string;

/** `routine` has a weight for each kind of line, and `planted` a place from 0 to 1. */
function log(count: number, routine: [weight: number, Line][], planted: [place: number, Line][]): string {
  const kinds = routine.flatMap(([weight, line]) => Array<Line>(weight).fill(line));
  const events = new Map(planted.map(([place, line]) => [Math.floor(place * count), line]));
  let time = Date.UTC(2026, 2, 14, 6);
  const lines = Array.from({ length: count }, (_, at) => {
    time += below(20_000);
    return (events.get(at) ?? oneOf(kinds))(new Date(time));
  });
  return `${lines.join("\n")}\n`;
}

const clock = (at: Date): string => at.toISOString().slice(11, 19);
const stamp = (at: Date): string => at.toISOString().slice(0, 23).replace("T", " ");
const syslog = (at: Date, unit: string): string => `Mar ${at.getUTCDate()} ${clock(at)} oak ${unit}:`;
const ADDRESSES = Array.from({ length: 30 }, (_, at) => `${at % 2 ? "203.0.113" : "198.51.100"}.${7 + at * 8}`);
const NAMES = ["admin", "test", "oracle", "guest", "pi", "ubuntu", "ftp", "git"];

export function sshd(count = 2000): string {
  const head = (at: Date): string => syslog(at, `sshd[${20000 + below(9000)}]`);
  const peer = (): string => `${skewed(ADDRESSES)} port ${30000 + below(30000)}`;
  return log(
    count,
    [
      [5, (at) => `${head(at)} Failed password for root from ${peer()} ssh2`],
      [3, (at) => `${head(at)} Failed password for invalid user ${skewed(NAMES)} from ${peer()} ssh2`],
      [3, (at) => `${head(at)} Invalid user ${skewed(NAMES)} from ${peer()}`],
      [5, (at) => `${head(at)} Received disconnect from ${peer()}:11: Bye Bye [preauth]`],
      [3, (at) => `${head(at)} Connection closed by ${peer()} [preauth]`],
    ],
    [[0.62, (at) => `${head(at)} Accepted publickey for deploy from 192.0.2.44 port 50122 ssh2`]],
  );
}

export function log4j(count = 2000): string {
  const head = (at: Date, level: string, source: string): string =>
    `${stamp(at).replace(".", ",")} ${level.padEnd(5)} [pool-1-thread-${1 + below(8)}] com.shop.${source} -`;
  const frames = (names: string[]): string =>
    names.map((name) => `\n\tat com.shop.${name}(Main.java:${10 + name.length})`).join("");
  return log(
    count,
    [
      [20, (at) => `${head(at, "INFO", "Orders")} Order ${10000 + below(80000)} placed by customer ${below(900)}`],
      [12, (at) => `${head(at, "DEBUG", "Cache")} Lookup took ${below(40)}ms`],
      [3, (at) => `${head(at, "WARN", "Pool")} Pool is ${80 + below(20)}% full`],
      [
        1,
        (at) =>
          `${head(at, "ERROR", "Payments")} Charge failed for order ${10000 + below(80000)}\njava.net.SocketTimeoutException: Read timed out${frames(["Gateway.call", "Payments.charge", "Orders.place"])}`,
      ],
    ],
    [
      [
        0.93,
        (at) =>
          `${head(at, "FATAL", "Main")} Shutting down\njava.lang.OutOfMemoryError: Java heap space${frames(["Report.build", "Main.run"])}`,
      ],
    ],
  );
}

export function nginx(count = 2000): string {
  const request =
    (status: number, paths: string[], method = "GET"): Line =>
    (at) =>
      `${skewed(ADDRESSES)} - - [${at.getUTCDate()}/Mar/2026:${clock(at)} +0000] "${method} ${skewed(paths)} HTTP/1.1" ${status} ${100 + below(9000)} "-" "${skewed(["Mozilla/5.0 (X11; Linux x86_64)", "curl/8.5.0"])}"`;
  return log(
    count,
    [
      [30, request(200, ["/", "/pricing", "/docs", "/blog", "/login", "/static/app.js"])],
      [5, request(304, ["/static/app.js", "/static/site.css"])],
      [4, request(404, ["/wp-login.php", "/favicon.ico", "/old", "/robots.txt", "/admin"])],
      [1, request(502, ["/api/checkout"], "POST")],
    ],
    [[0.4, request(204, ["/api/users/88"], "DELETE")]],
  );
}

export function journal(count = 2000): string {
  const units = ["Daily apt download", "Cleanup of Temporary Directories", "Rotate log files", "Message of the Day"];
  return log(
    count,
    [
      [8, (at) => `${syslog(at, "systemd[1]")} ${oneOf(["Starting", "Finished"])} ${oneOf(units)}.`],
      [6, (at) => `${syslog(at, `CRON[${below(30000)}]`)} (root) CMD (/usr/local/bin/sync-mail)`],
      [
        6,
        (at) =>
          `${syslog(at, "kernel")} [UFW BLOCK] IN=eth0 SRC=${skewed(ADDRESSES)} PROTO=TCP DPT=${skewed([23, 445, 3389, 8080])}`,
      ],
      [3, (at) => `${syslog(at, "dhclient[612]")} bound to 192.0.2.17 -- renewal in ${1000 + below(900)} seconds.`],
      [1, (at) => `${syslog(at, "chronyd[701]")} Selected source ${oneOf(ADDRESSES)}`],
    ],
    [
      [
        0.3,
        (at) =>
          `${syslog(at, "sudo[8120]")} marta : TTY=pts/0 ; PWD=/srv ; USER=root ; COMMAND=/usr/bin/apt install ffmpeg`,
      ],
      [0.7, (at) => `${syslog(at, "kernel")} Out of memory: Killed process 4312 (mysqld) total-vm:3912044kB`],
      [0.701, (at) => `${syslog(at, "systemd[1]")} mysql.service: Failed with result 'oom-kill'.`],
    ],
  );
}

export function postgres(count = 2000): string {
  const head = (at: Date): string => `${stamp(at)} UTC [${4000 + below(900)}]`;
  return log(
    count,
    [
      [
        10,
        (at) =>
          `${head(at)} LOG:  connection authorized: user=${skewed(["web", "batch", "report", "backup"])} database=shop`,
      ],
      [
        12,
        (at) =>
          `${head(at)} LOG:  duration: ${below(900)}.${100 + below(900)} ms  statement: SELECT * FROM ${oneOf(["orders", "carts"])} WHERE id = $1`,
      ],
      [3, (at) => `${head(at)} LOG:  checkpoint complete: wrote ${below(4000)} buffers`],
      [1, (at) => `${head(at)} ERROR:  deadlock detected`],
      [2, (at) => `${head(at)} ERROR:  duplicate key value violates unique constraint "users_email_key"`],
    ],
    [[0.55, (at) => `${head(at)} FATAL:  password authentication failed for user "metabase"`]],
  );
}

export function python(count = 2000): string {
  const head = (at: Date, level: string, name: string): string =>
    `${stamp(at).replace(".", ",")} - ${name} - ${level} -`;
  const trace = (file: string, error: string): string =>
    `\nTraceback (most recent call last):\n  File "/app/worker.py", line 41, in run\n    job.execute()\n  File "/app/${file}", line 18, in execute\n    return step(self)\n${error}`;
  return log(
    count,
    [
      [20, (at) => `${head(at, "INFO", "worker")} job ${below(99999)} done in ${below(30)}.${below(10)}s`],
      [8, (at) => `${head(at, "INFO", "queue")} ${below(50)} jobs waiting`],
      [
        2,
        (at) =>
          `${head(at, "WARNING", "http")} retrying ${skewed(["billing", "maps", "mail"])}.example.org after a timeout`,
      ],
    ],
    [
      [0.2, (at) => `${head(at, "ERROR", "worker")} job 5512 failed${trace("invoice.py", "KeyError: 'vat_rate'")}`],
      [
        0.8,
        (at) =>
          `${head(at, "CRITICAL", "worker")} job 7031 failed${trace("export.py", "OSError: [Errno 28] No space left on device")}`,
      ],
    ],
  );
}

export function postfix(count = 2000): string {
  const head = (at: Date, part: string): string =>
    `${syslog(at, `postfix/${part}[${1000 + below(9000)}]`)} ${(0x100000 + below(0xefffff)).toString(16).toUpperCase()}:`;
  const to = (): string => `to=<${skewed(NAMES)}@${skewed(["example.com", "example.net", "example.org"])}>`;
  return log(
    count,
    [
      [
        14,
        (at) => `${head(at, "smtp")} ${to()}, delay=${below(9)}.${below(10)}, dsn=2.0.0, status=sent (250 2.0.0 OK)`,
      ],
      [10, (at) => `${head(at, "qmgr")} removed`],
      [8, (at) => `${head(at, "smtpd")} client=unknown[${skewed(ADDRESSES)}]`],
      [
        2,
        (at) =>
          `${head(at, "smtp")} ${to()}, delay=${30 + below(300)}, dsn=4.4.1, status=deferred (connect to mx.example.net: Connection timed out)`,
      ],
    ],
    [
      [
        0.35,
        (at) =>
          `${head(at, "smtp")} to=<payroll@example.org>, delay=1.2, dsn=5.2.2, status=bounced (552 mailbox is over quota)`,
      ],
    ],
  );
}

export function kubelet(count = 2000): string {
  const head = (at: Date, level: string, file: string): string =>
    `${level}0314 ${stamp(at).slice(11)}${100 + below(900)}    1207 ${file}]`;
  const pod = (): string => `pod="shop/${skewed(["cart", "search", "images", "login"])}"`;
  return log(
    count,
    [
      [20, (at) => `${head(at, "I", "kubelet.go:2453")} "SyncLoop (PLEG): event for pod" ${pod()}`],
      [8, (at) => `${head(at, "I", "reconciler.go:258")} "Volume mounted" ${pod()} attempt=${1 + below(3)}`],
      [2, (at) => `${head(at, "W", "prober.go:107")} "Readiness probe timed out" ${pod()}`],
      [
        1,
        (at) =>
          `${head(at, "E", "pod_workers.go:1298")} "Error syncing pod" err="ImagePullBackOff: shop/report:v9 not found" pod="shop/report"`,
      ],
    ],
    [
      [
        0.66,
        (at) =>
          `${head(at, "W", "eviction_manager.go:366")} "Evicting pod because the node is low on ephemeral-storage" pod="shop/thumbnailer"`,
      ],
    ],
  );
}

export function pino(count = 2000): string {
  const entry = (at: Date, level: string, msg: string, more = {}): string =>
    JSON.stringify({ level, time: at.toISOString(), msg, ...more });
  return log(
    count,
    [
      [
        25,
        (at) => entry(at, "info", "request completed", { route: skewed(["/feed", "/me", "/upload"]), ms: below(400) }),
      ],
      [3, (at) => entry(at, "warn", "rate limit exceeded", { tenant: skewed(["acme", "birch", "cobalt"]) })],
      [1, (at) => entry(at, "error", "redis connection refused", { attempt: 1 + below(5) })],
    ],
    [[0.15, (at) => entry(at, "info", "feature flag changed", { flag: "new-checkout", by: "ops-bot" })]],
  );
}

export function logfmt(count = 2000): string {
  const head = (at: Date, level: string): string => `ts=${at.toISOString()} level=${level}`;
  return log(
    count,
    [
      [
        15,
        (at) =>
          `${head(at, "info")} msg="chunk uploaded" bytes=${below(9e6)} bucket=${skewed(["photos", "docs", "mail"])}`,
      ],
      [6, (at) => `${head(at, "debug")} msg="scanning folder" files=${below(900)}`],
      [
        2,
        (at) =>
          `${head(at, "warn")} msg="file changed while reading, skipped" path=/home/${skewed(NAMES)}/.cache/${below(999)}.tmp`,
      ],
    ],
    [
      [0.5, (at) => `${head(at, "info")} msg="snapshot saved" id=8f3a21c9`],
      [0.98, (at) => `${head(at, "error")} msg="prune aborted" err="repository is locked by host birch"`],
    ],
  );
}
