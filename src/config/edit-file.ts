// Changes one server in a JSON or YAML config, and leaves the rest of the file as it is.
import { AgentError } from "../base/errors.ts";
import { type JsonObject, objectIn } from "../base/json.ts";
import { parseJsonWithComments, parseYaml } from "./data-file.ts";
import { isServerTable } from "./dialects/dialect.ts";

const isYaml = (path: string): boolean => /\.ya?ml$/i.test(path);

async function editYaml(text: string, keys: string[], entry?: JsonObject): Promise<string> {
  const { isMap, isScalar, parseDocument, visit } = await import("yaml");
  const document = parseDocument(text.replaceAll("\r\n", "\n"), { intAsBigInt: true });
  const tableKeys = keys.slice(0, -1);
  const table = tableKeys.length > 0 ? document.getIn(tableKeys, true) : undefined;
  // A key whose items are all commented out holds a null, which has those comments.
  if (entry && isScalar(table))
    document.setIn(
      tableKeys,
      Object.assign(document.createNode({}), { commentBefore: table.comment ?? table.commentBefore }),
    );
  if (entry && isMap(table) && table.items.length === 0) table.flow = false;
  if (entry) {
    const node = document.createNode(entry);
    visit(node, { Seq: (_key, list) => void Object.assign(list, { flow: true }) });
    document.setIn(keys, node);
  } else document.deleteIn(keys);
  const edited = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return text.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited;
}

async function editJson(text: string, keys: string[], entry?: JsonObject): Promise<string> {
  const { applyEdits, createScanner, modify } = await import("jsonc-parser");
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  if (entry) {
    const formattingOptions = { insertSpaces: indent !== "\t", tabSize: indent.length, eol };
    // At the start, since at the end it would come between the last entry and its comment.
    return applyEdits(text, modify(text, keys, entry, { formattingOptions, getInsertionIndex: () => 0 }));
  }
  const { findNodeAtLocation, parseTree } = await import("jsonc-parser");
  const tree = parseTree(text);
  const { offset = 0, length = 0 } = (tree && findNodeAtLocation(tree, keys)?.parent) ?? {};
  // The library's own removal also takes the comments of the neighbours.
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  const next = scanner.getTokenOffset();
  const hasComma = text[next] === ",";
  const { children = [] } = (tree && findNodeAtLocation(tree, keys.slice(0, -1))) ?? {};
  const before = children.findLast((other) => other.offset < offset);
  if (before) scanner.setPosition(before.offset + before.length);
  scanner.scan();
  const comma = hasComma ? next : before ? scanner.getTokenOffset() : undefined;
  const endsLine = /^[ \t,]*[\r\n]/.test(text.slice(offset + length));
  const start = endsLine ? text.slice(0, offset).search(/(\r?\n)?[ \t]*$/) : offset;
  const cuts = [
    { offset: start, length: offset + length - start },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1 }]),
  ];
  return applyEdits(
    text,
    cuts.map((cut) => ({ ...cut, content: "" })),
  );
}

/** A config's text, with what it holds. */
export class ConfigText {
  private constructor(
    readonly path: string,
    readonly text: string,
    private readonly data: JsonObject,
  ) {}

  static async of(path: string, text: string): Promise<ConfigText> {
    return new ConfigText(path, text, objectIn(await (isYaml(path) ? parseYaml : parseJsonWithComments)(text, path)));
  }

  /** Where the servers are. Some editors call them `servers`, and some files hold nothing else. */
  get #keys(): string[] {
    const key = ["mcpServers", "servers"].find((key) => key in this.data);
    if (!key && "mcp" in this.data)
      throw new AgentError("config", `${this.path} is in another program's form. Change it with that program.`);
    return key ? [key] : isServerTable(this.data) ? [] : ["mcpServers"];
  }

  has(name: string): boolean {
    return Object.hasOwn(
      this.#keys.reduce((data, key) => objectIn(data[key]), this.data),
      name,
    );
  }

  /** With no entry, the server is removed. */
  async withServer(name: string, entry?: JsonObject): Promise<ConfigText> {
    const edit = isYaml(this.path) ? editYaml : editJson;
    // Read again, so that an edit that has spoilt the file is never written.
    return ConfigText.of(this.path, await edit(this.text, [...this.#keys, name], entry));
  }
}
