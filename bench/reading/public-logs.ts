// A model wrote these questions on Loghub's logs (Zhu and others, 2023) and on an access log of lnav's tests. Plain
// regular expressions work out the right answers. Only the `tune` ones' failures are read.
import { commonest, count, has, listed, type Question } from "./questions.ts";

const NAMES = ["Apache", "BGL", "HDFS", "Hadoop", "Linux", "OpenSSH", "OpenStack", "Spark", "Zookeeper"];

const largest = (text: string, pattern: RegExp): number =>
  Math.max(...[...text.matchAll(pattern)].map(([, digits]) => Number(digits)));

const distinct = (text: string, pattern: RegExp): number =>
  new Set([...text.matchAll(pattern)].map(([, value]) => value)).size;

export async function publicLogQuestions(folder: string): Promise<Question[]> {
  const files = [...NAMES.map((name) => `${name}_2k.log`), "logfile_shop_access_log.0"];
  const texts = await Promise.all(
    files.map(async (name) => (await Bun.file(`${folder}/${name}`).text()).replaceAll("\r", "")),
  );
  const [
    apache = "",
    bgl = "",
    hdfs = "",
    hadoop = "",
    linux = "",
    ssh = "",
    stack = "",
    spark = "",
    zoo = "",
    shop = "",
  ] = texts;
  return [
    ...listed("tune", [
      [ssh, "login", "did anyone log in successfully? who?", has("fztu")],
      [linux, "kernel", "what's the kernel version?", has("2.6.5")],
      [ssh, "attacker", "which IP failed the most passwords?", has(commonest(ssh, /Failed password .* from (\S+)/g))],
      [
        ssh,
        "hour",
        "how many failed passwords between 9:00 and 10:00?",
        has(count(ssh, /^Dec 10 09:.*Failed password/gm)),
      ],
      [shop, "missing", "how many 404s?", has(count(shop, /" 404 /g))],
      [apache, "day", "how many errors on Dec 5?", has(count(apache, /Dec 05 .*\[error\]/g))],
      [stack, "deletes", "number of DELETE requests", has(count(stack, /"DELETE /g))],
      [spark, "tasks", "how many tasks finished?", has(count(spark, /Finished task/g))],
      [zoo, "warnings", "count the warnings after 2015-08-01", has(count(zoo, /^2015-08.* WARN /gm))],
      [
        hdfs,
        "sender",
        "from which node did we receive the most blocks?",
        has(commonest(hdfs, /Received block \S+ of size \d+ from \/(\S+)/g)),
      ],
    ]),
    ...listed("report", [
      [
        apache,
        "range_apache",
        "how many errors were logged between 6:00 and 7:00 on Dec 4?",
        has(count(apache, /Dec 04 06:.*\[error\]/g)),
      ],
      [hadoop, "range_hadoop", "How many warnings came after 18:10?", has(count(hadoop, /^\S+ 18:10:\S+ WARN/gm))],
      [
        linux,
        "range_linux",
        "how many authentication failures in July?",
        has(count(linux, /^Jul .*authentication failure/gm)),
      ],
      [
        ssh,
        "range_ssh",
        "how many failed passwords for root before 8am?",
        has(count(ssh, /^Dec 10 0[67]:.*Failed password for root/gm)),
      ],
      [shop, "rank_shop", "Which IP made the most requests?", has(commonest(shop, /^(\S+) /gm))],
      [ssh, "rank_ssh", "which invalid user name was tried most often?", has(commonest(ssh, /Invalid user (\S+)/g))],
      [
        linux,
        "rank_linux",
        "which remote host has the most authentication failures?",
        has(commonest(linux, /rhost=(\S+)/g)),
      ],
      [shop, "field_shop", "how big was the largest response?", has(largest(shop, /" \d{3} (\d+) /g))],
      [
        stack,
        "field_stack",
        "how long did the slowest API request take?",
        (said) => said.includes(String(largest(stack, /time: ([\d.]+)/g)).slice(0, 4)),
      ],
      [shop, "distinct", "how many different IPs visited the shop?", has(distinct(shop, /^(\S+) /gm))],
      [bgl, "fatal", "how many fatal entries are there?", has(count(bgl, /RAS \w+ FATAL|NULL \w+ FATAL/g))],
      [hdfs, "deleted", "how many blocks were deleted?", has(count(hdfs, /Deleting block/g))],
      [zoo, "channel", "how often could it not open a channel?", has(count(zoo, /Cannot open channel/g))],
      [apache, "forbidden", "count the forbidden directory listings", has(count(apache, /Directory index forbidden/g))],
      [linux, "cpu", "what CPU does this machine have?", has(/Pentium III/i)],
      [ssh, "origin", "where did fztu connect from?", has("119.137.62.142")],
      [zoo, "snapshot", "which snapshot file did it read?", has("snapshot.b00000084")],
      [hadoop, "job", "what is the id of the job?", has("1445144423722_0020")],
      [spark, "driver", "what's the address of the driver?", has("10.10.34.11")],
      [hadoop, "wrong", "what went wrong with this job?", has(/no ?route ?to ?host|contacting RM/i)],
    ]),
  ];
}
