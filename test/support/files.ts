import { call } from "./ollama.ts";
import { realServer, sandbox } from "./sandbox.ts";

export const write = (path, content) => call("write_file", { path, content });
export const read = (path, more) => call("read_text_file", { path, ...more });
export const edit = (path, oldText, newText, more) =>
  call("edit_file", { path, edits: [{ oldText, newText }], ...more });
export const takes = (...keys) => ({
  type: "object",
  properties: Object.fromEntries(keys.map((key) => [key, { type: "string" }])),
  required: keys,
});

export const pick = (name, next = "go on") => JSON.stringify({ next, tool: name });
export const FINISH = pick("finish");
export const finish = (answer, found) => JSON.stringify({ next: "go on", tool: "finish", with: { answer, found } });
/** The reply with which a guided model makes a call. */
export const step = ({ function: { name, arguments: args } }) =>
  JSON.stringify({ next: "go on", tool: name, with: args });

/** A sandbox with the real filesystem server, named "fs". */
export function onFiles(replies, options, config, plugins) {
  const box = sandbox(replies, options);
  box.configure({ mcpServers: { fs: realServer("filesystem", ".") }, ...config }, plugins);
  box.write("list.txt", "eggs\nrice\n");
  box.write("notes/a.md", "see b.md");
  box.write("notes/b.md", "the code is 77");
  return box;
}
