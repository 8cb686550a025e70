// Makes docs/plugin-api.md from the declarations that ship, so that the reference cannot differ from the types.

const SECTIONS = {
  Plugin: "Every key but `name` is optional. A hook may be async, and may return nothing.",
  Context: "Most hooks get this as their last argument, `ctx`.",
  CallRecord: "`ctx.calls` has one of these for each call that has ended.",
};

const OPENING = `# The plugin API

\`npm run generate\` writes this page from the types. [Plugins](plugins.md) has examples, and the file \`pipe-agent.d.ts\` that
\`agent init\` writes has every other type and helper.
`;

/** A doc comment, and the member below it. */
const MEMBER = /^ {4}\/\*\*((?:(?!\*\/)[\s\S])+)\*\/\n {4}(?:readonly )?(\w+)\??(?:<[^(:]*>)?(\(.*\))?:/gm;

/** The names of its parameters, without their types. */
function parametersOf(list: string): string {
  return [...list.matchAll(/(?:^\(|, )(\w+)(\??): /g)].map(([, name, optional]) => name + (optional ?? "")).join(", ");
}

function sectionOf(declarations: string, type: string, introduction: string): string {
  const [, body = ""] = new RegExp(`^export interface ${type}\\b[^{]*\\{$(.*?)^\\}`, "ms").exec(declarations) ?? [];
  // The compiler writes the members of an inline type on lines of their own.
  const flat = body.replace(/\{\n( {8}.*\n)+ {4}\}/g, "{}").replace(/\([^()]*\) => /g, "");
  const members = [...flat.matchAll(MEMBER)];
  const lacking = [...flat.matchAll(/^ {4}(?:readonly )?(\w+)/gm)].find(
    ([, name]) => !members.some((one) => one[2] === name),
  );
  if (lacking || members.length === 0)
    throw new Error(`${type}.${lacking?.[1]} needs a doc comment, for the reference.`);
  const items = members.map(
    ([, comment = "", name, list]) =>
      `- \`${name}${list ? `(${parametersOf(list)})` : ""}\`: ${comment.replace(/\s*\n\s*\*?/g, "").trim()}`,
  );
  return `## ${type}\n\n${introduction}\n\n${items.join("\n")}\n`;
}

export const apiReference = (declarations: string): string =>
  [
    OPENING,
    ...Object.entries(SECTIONS).map(([type, introduction]) => sectionOf(declarations, type, introduction)),
  ].join("\n");
