import { expect, test } from "bun:test";
import { createMask } from "../../src/base/secrets.ts";

const mask = createMask(["hunter22", "Bearer abcd1234", "1"]);

test.each([
  [
    { password: "x", nested: [{ api_key: "y", accessToken: 5 }] },
    { password: "***", nested: [{ api_key: "***", accessToken: "***" }] },
  ],
  [`use ghp_${"a".repeat(30)} now`, "use *** now"],
  ["postgres://ann:pw@db/x", "postgres://ann:***@db/x"],
  ["DB_PASSWORD=swordfish\nPORT=80", "DB_PASSWORD=***\nPORT=80"],
  ["user: ann\npassword: correct horse\nport: 80", "user: ann\npassword: ***\nport: 80"],
  ['api_key: "a b", next', 'api_key: "***", next'],
  [
    "curl -H 'X-Api-Key: x' -H 'Authorization: Basic eDp5' url",
    "curl -H 'X-Api-Key: ***' -H 'Authorization: Basic ***' url",
  ],
  ["Authorization: Basic eDp5", "Authorization: ***"],
  ['{"token": "a b", "passwd": 1234, "n": 5}', '{"token": "***", "passwd": ***, "n": 5}'],
  [String.raw`"{\"secret\":\"abc\"}"`, String.raw`"{\"secret\":\"***\"}"`],
  ['max_tokens: 5\n"password": {"type": "string"}', 'max_tokens: 5\n"password": {"type": "string"}'],
  ["it is hunter22, or abcd1234", "it is ***, or ***"],
  [
    ["1", "line 10"],
    ["***", "line 10"],
  ],
  [
    { max_tokens: 5, author: "Ann", key: "colour" },
    { max_tokens: 5, author: "Ann", key: "colour" },
  ],
])("masks %j", (value, masked) => {
  expect(mask(value)).toEqual(masked);
});

test.each([
  "DB_PASS=§\nMYSQL_PWD=§\nSECRET_KEY_BASE=§\nPASS=§",
  "Server=db;Uid=sa;Pwd=§",
  "<password>§</password> <db:apiKey id='1'><![CDATA[§]]></db:apiKey>",
  '<add key="SmtpPassword" value="§"/>',
  "mysql -u root -p§ shop; mysqldump -p'§' shop; sshpass -p § ssh a; curl -u ann:§ x; redis-cli -a § ping",
  "psql --password § --port 5",
  "CREATE USER a IDENTIFIED BY '§'",
  "password   = §\n'password' => '§'",
  "12 +password: §",
  'name,password,age\r\nann,§,3\r\n"b, c","§",4\r\n',
  "| user | api key |\n|---|---|\n| ann | § |",
  "user\tpassword_hash\nann\t§",
  "USER   PASSWORD   AGE\nann    §   3",
])("masks the secret in %j", (text) => {
  for (const secret of ["swordfish", "Summer(2024)", "aB3x(9!kQ"])
    expect(mask(text.replaceAll("§", secret))).toBe(text.replaceAll("§", "***"));
});

test.each([
  "token = next(x)\ntoken = tokens[0].strip()\nlogin(password=read_password(), token=self.token)",
  'password = request.form["password"]\nAPI_KEY = os.environ["KEY"]\nsecret = config.client_secret',
  "const token = await lexer.next();\nif (token == other || token === 5) token => 1",
  "function f(token: string, secret: string | null) {}\n  password: str = None",
  "TOKEN=$(cat file)\nPASSWORD=$DB_PASSWORD\nPWD=/home/ann\nbypass=1 compass: north",
  "connect(\n  user, password,\n  host, port,\n)",
  "test,pass,fail\nunit,12,0",
  "mkdir -p folder; mysql -p -P3306; tool --token-file a.txt",
])("leaves %j as it is", (text) => {
  expect(mask(text)).toBe(text);
});
