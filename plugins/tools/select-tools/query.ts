import { wordsOf } from "#plugin-api";

/** What a piece of a prompt is, in the words that tools use for it. These hold in any language. */
const FORMS: [RegExp, string][] = [
  [/https?:\/\/|\bwww\./i, "url fetch web page"],
  [/(?<![\w/:.@-])[\w./~-]*\w\.[a-z][a-z\d]{0,4}\b(?![./:(])/i, "file read text"],
  [/(?<![\w/:])[.~]?\/[\w.-]+|\w\/(\s|$)/, "directory list path file"],
  [/\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}\b/, "commit revision"],
  [/\bselect\b.*\bfrom\b|\binsert into\b|\bupdate\b.*\bset\b|\bdelete from\b/is, "sql query database"],
  [/\d\s*[+*^×÷]\s*\d/, "calculate math number"],
  [/\b\d{1,2}(:\d\d|\s?[ap]m)\b/i, "time"],
];

/** Everyday words, and the words that tool authors use for the same thing. */
const SYNONYMS: Record<string, string> = {
  directory: "folder dir ordner verzeichnis dossier carpeta directorio 目录 文件夹",
  file: "document note datei dateien fichier archivo 文件",
  create: "make new start generate erstelle crée crea 创建 新建",
  write: "save store create put schreibe écris escribe 写 保存",
  read: "open show view print display see lies lis lee 读 打开",
  list: "which show enumerate welche quels cuáles 列出 哪些",
  edit: "replace change modify update fix rewrite ändere 修改 替换",
  move: "rename verschiebe 移动 重命名",
  delete: "remove forget erase drop lösche supprime elimina 删除",
  search: "find look locate grep anywhere suche cherche busca 搜索 查找",
  time: "date today now clock hour day uhr uhrzeit spät heure hora 时间 几点 日期",
  "memory knowledge entity observation": "remember recall memorize merke 记住",
  "log commit": "history 提交",
  "table database": "column row sql db schema tabelle tabellen datenbank tabla 表 数据库",
  "sum calculate": "plus total times divided multiply rechne 计算",
  relation: "depends link connect related",
};

const MEANINGS = Map.groupBy(
  Object.entries(SYNONYMS).flatMap(([meaning, words]) => words.split(" ").map((word) => ({ word, meaning }))),
  ({ word }) => word,
);

/** The words that the prompt implies without using them. */
export function impliedWords(prompt: string): string {
  const byForm = FORMS.filter(([form]) => form.test(prompt)).map(([, words]) => words);
  const entries = wordsOf(prompt).flatMap((word) => MEANINGS.get(word) ?? MEANINGS.get(word.replace(/s$/, "")) ?? []);
  return [...byForm, ...entries.map(({ meaning }) => meaning)].join(" ");
}
