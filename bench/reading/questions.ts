// A model wrote these. The right answers are worked out from the input by code. Only the `tune` ones' failures are read.
import { basename } from "node:path";
import { journal, kubelet, log4j, logfmt, nginx, pino, postfix, postgres, python, sshd } from "./logs.ts";
import { seeded } from "./random.ts";

export interface Question {
  id: string;
  text: string;
  prompt: string;
  isRight(answer: string): boolean;
}

export const has =
  (...wanted: (string | number | RegExp)[]) =>
  (answer: string): boolean =>
    wanted.every((one) =>
      typeof one === "number"
        ? (answer.replace(/(?<=\d),(?=\d{3})/g, "").match(/\d+(\.\d+)?/g) ?? []).some(
            (digits) => Math.abs(Number(digits) - one) < (Number.isInteger(one) ? 0.001 : 0.051),
          )
        : (typeof one === "string" ? new RegExp(`${RegExp.escape(one)}(?!\\d)`, "i") : one).test(answer),
    );

export const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

const bestOf = <T>(items: T[], key: (item: T) => string, worth: (item: T) => number = () => 1): string[] =>
  [...Map.groupBy(items, key)]
    .map(([name, group]) => ({ name, sum: group.reduce((sum, item) => sum + worth(item), 0) }))
    .sort((a, b) => b.sum - a.sum)
    .map(({ name }) => name);

export const commonest = (text: string, pattern: RegExp): string =>
  bestOf([...text.matchAll(pattern)], ([, value = ""]) => value)[0] ?? "";

export const listed = (
  half: string,
  rows: [text: string, id: string, prompt: string, isRight: Question["isRight"]][],
): Question[] => rows.map(([text, id, prompt, isRight]) => ({ id: `${half}_${id}`, text, prompt, isRight }));

export function logQuestions(): Question[] {
  const [auth, shop, web, system, database, worker] = [sshd(), log4j(), nginx(), journal(), postgres(), python()];
  const [mail, node, api, backup] = [postfix(), kubelet(), pino(), logfmt()];
  return [
    ...listed("tune", [
      [auth, "root", "how many failed logins for root?", has(count(auth, /Failed password for root/g))],
      [
        auth,
        "attacker",
        "which IP has the most failed passwords",
        has(commonest(auth, /Failed password .* from (\S+)/g)),
      ],
      [auth, "in", "did anyone actually get in? who?", has("deploy")],
      [shop, "wrong", "what went wrong?", has(/OutOfMemory|out of memory|heap/i, /charge|payment|timeout|timed out/i)],
      [shop, "charges", "How many charges failed?", has(count(shop, /Charge failed/g))],
      [web, "missing", "how many 404s are there?", has(count(web, /" 404 /g))],
      [web, "deleter", "who sent the DELETE request?", has(commonest(web, /^(\S+) .*"DELETE/gm))],
      [web, "health", "is anything broken on the site?", has("502", "checkout")],
      [system, "crash", "what went wrong?", has(/memory|oom/i, "mysql")],
      [system, "sudo", "what did marta run with sudo?", has("ffmpeg")],
      [system, "blocked", "How many packets did the firewall block?", has(count(system, /UFW BLOCK/g))],
      [database, "deadlocks", "count the deadlocks", has(count(database, /deadlock/g))],
      [database, "password", "which user had a wrong password?", has("metabase")],
      [database, "errors", "summarize the errors", has("deadlock", /duplicate|unique/i)],
      [worker, "job", "why did job 5512 fail?", has("vat_rate")],
      [worker, "retries", "how often did we retry billing.example.org?", has(count(worker, /retrying billing/g))],
      [worker, "trouble", "anything I should worry about in this log?", has(/space|disk/i)],
    ]),
    ...listed("report", [
      [mail, "deferred", "how many mails were deferred?", has(count(mail, /deferred/g))],
      [mail, "bounce", "why did the mail to payroll bounce?", has(/quota/i)],
      [mail, "delivery", "any problems with delivery?", has(/defer|timed out|timeout/i, /bounce|quota/i)],
      [node, "evicted", "which pod got evicted?", has("thumbnailer")],
      [
        node,
        "probes",
        "how many readiness probes timed out for cart?",
        has(count(node, /probe timed out" pod="shop\/cart/g)),
      ],
      [node, "pods", "what's wrong here?", has(/image ?pull|v9/i)],
      [api, "flag", "who changed the feature flag?", has("ops-bot")],
      [api, "limited", "how many times did acme hit the rate limit?", has(count(api, /"acme"/g))],
      [api, "summary", "summarize this log", has("redis", /rate.limit/i)],
      [backup, "snapshot", "what is the id of the snapshot", has("8f3a21c9")],
      [backup, "skipped", "count the skipped files", has(count(backup, /skipped/g))],
      [backup, "failed", "did anything fail?", has(/lock/i)],
    ]),
  ];
}

const CITIES = ["Oslo", "Lima", "Porto", "Graz", "Turku", "Quito", "Leeds"];
const PRODUCTS = ["desk lamp", "kettle", "rug", "mirror", "stool", "vase", "clock", "blanket"];

export function sales(rows = 5000) {
  const { below, skewed, oneOf } = seeded(2);
  const orders = Array.from({ length: rows }, (_, at) => ({
    id: 1001 + at,
    date: new Date(Date.UTC(2025, 0, 1 + below(365))).toISOString().slice(0, 10),
    city: skewed(CITIES),
    product: oneOf(PRODUCTS),
    quantity: 1 + below(6),
    amount: (500 + below(30000)) / 100,
    status: skewed(["shipped", "shipped", "pending", "refunded"]),
    customer: `C${100 + below(400)}`,
  }));
  const lines = orders.map((order) => Object.values(order).join(","));
  return { orders, text: `Order ID,Date,City,Product,Quantity,Amount (EUR),Status,Customer\n${lines.join("\n")}\n` };
}

export function tableQuestions(): Question[] {
  const { orders, text } = sales();
  type Order = (typeof orders)[number];
  const total = (test: (order: Order) => boolean, worth = ({ amount }: Order): number => amount): number =>
    orders.filter(test).reduce((sum, order) => sum + worth(order), 0);
  const rows = (test: (order: Order) => boolean): number => orders.filter(test).length;
  const inCity =
    (name: string) =>
    (order: Order): boolean =>
      order.city === name;
  const byAmount = ({ amount }: Order): number => amount;
  return [
    ...listed("tune", [
      [text, "cities", "total by city", has(...CITIES.map((city) => total(inCity(city))))],
      [text, "pending", "how many orders are still pending?", has(rows(({ status }) => status === "pending"))],
      [
        text,
        "month",
        "which month had the highest sales?",
        (answer) => {
          const [best = ""] = bestOf(orders, ({ date }) => date.slice(0, 7), byAmount);
          const name = new Date(best).toLocaleString("en", { month: "long", timeZone: "UTC" });
          return has(best)(answer) || has(name)(answer);
        },
      ],
    ]),
    ...listed("report", [
      [text, "revenue", "what's the total revenue?", has(total(() => true))],
      [text, "graz", "how many orders came from graz", has(rows(inCity("Graz")))],
      [
        text,
        "units",
        "Which product sold the most units?",
        has(
          bestOf(
            orders,
            ({ product }) => product,
            ({ quantity }) => quantity,
          )[0] ?? "",
        ),
      ],
      [text, "mean", "average order value in Lima?", has(total(inCity("Lima")) / rows(inCity("Lima")))],
      [text, "refunds", "how much did we refund in total?", has(total(({ status }) => status === "refunded"))],
      [text, "march", "How many orders were placed in March?", has(rows(({ date }) => date.startsWith("2025-03")))],
      [
        text,
        "top",
        "top 3 customers by spend",
        has(...bestOf(orders, ({ customer }) => customer, byAmount).slice(0, 3)),
      ],
      [
        text,
        "order",
        "what was in order 3456 and where did it go?",
        has(orders[2455]?.product ?? "", orders[2455]?.city ?? ""),
      ],
      [
        text,
        "statuses",
        "number of orders per status",
        has(...["shipped", "pending", "refunded"].map((name) => rows(({ status }) => status === name))),
      ],
      [
        text,
        "buyers",
        "how many different customers bought a kettle?",
        has(new Set(orders.flatMap(({ product, customer }) => (product === "kettle" ? customer : []))).size),
      ],
    ]),
  ];
}

const bare = (text: string): string => text.toLowerCase().replace(/\b(an?|the|der|die|das|eine?)\b|[\p{P}\s]/gu, "");

/** A folder of texts with their `questions.jsonl`. Every second question of each text is reported. */
export async function textQuestions(folder: string): Promise<(Question & { near: string; name: string })[]> {
  const rows = Bun.JSONL.parse(await Bun.file(`${folder}/questions.jsonl`).text()) as Record<
    "text" | "question" | "answer" | "near",
    string
  >[];
  const questions = [...Map.groupBy(rows, ({ text }) => text)].flatMap(([name, group]) =>
    group.map(async ({ question, answer, near }, at) => ({
      id: `${at % 2 ? "report" : "tune"}_${name}_${at}`,
      name,
      text: await Bun.file(`${folder}/${name}`).text(),
      prompt: question,
      near,
      isRight: (said: string) => bare(said).includes(bare(answer)),
    })),
  );
  return Promise.all(questions);
}

const LONGEST_ANSWER = 600;
const plain = (text: string): string => text.toLowerCase().replace(/(?<=\d),(?=\d{3})/g, "");

/** A file of `{ id, question, answers, csv }`. A short output is right if it has each answer as whole words. */
export async function csvQuestions(path: string): Promise<Question[]> {
  type Row = Record<"id" | "question" | "csv", string> & { answers: string[] };
  const isIn = (said: string, answer: string): boolean =>
    new RegExp(String.raw`(?<![\p{L}\p{N}]|\d\.)${RegExp.escape(plain(answer))}(?![\p{L}\p{N}]|\.\d)`, "u").test(
      plain(said),
    );
  return (Bun.JSONL.parse(await Bun.file(path).text()) as Row[]).map(({ id, question, answers, csv }) => ({
    id: `${basename(path, ".jsonl")}_${id}`,
    text: csv,
    prompt: question,
    isRight: (said) => said.length < LONGEST_ANSWER && answers.every((answer) => isIn(said, answer)),
  }));
}
