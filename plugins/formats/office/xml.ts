// Finds elements and attributes by their local names, since each program chooses its own prefixes.

export type Element = Bun.XML.Node;
type Parent = Element | undefined;

export const parseXml = (source: Uint8Array | string): Element => Bun.XML.parse(source, { compact: false });

const localOf = (name: string): string => name.slice(name.indexOf(":") + 1);
export const nameOf = (element: Element): string => localOf(element.name);

export const isElement = (node: Element["children"][number]): node is Element =>
  typeof node !== "string" && "name" in node;

export function children(parent: Parent, name?: string): Element[] {
  return (parent?.children ?? []).filter(
    (node): node is Element => isElement(node) && (!name || nameOf(node) === name),
  );
}

/** The first element at the end of a path of names. */
export function child(parent: Parent, ...path: string[]): Parent {
  let found = parent;
  for (const name of path)
    found = found?.children.find((node): node is Element => isElement(node) && nameOf(node) === name);
  return found;
}

/** The outermost elements of that name. */
export function descendants(parent: Parent, name: string): Element[] {
  return children(parent).flatMap((one) => (nameOf(one) === name ? one : descendants(one, name)));
}

export function attribute(element: Parent, name: string): string | undefined {
  const all = element?.attributes ?? {};
  if (Object.hasOwn(all, name)) return all[name];
  for (const key in all) if (localOf(key) === name && !key.startsWith("xmlns:")) return all[key];
  return undefined;
}

/** The prefixed `id`, which names a related part. The element may have a plain one too. */
export const relationId = (element: Parent): string =>
  Object.entries(element?.attributes ?? {}).find(([key]) => key.endsWith(":id"))?.[1] ?? "";

/** Office XML keeps most properties in the `val` of a child. */
export const valueAt = (parent: Parent, ...path: string[]): string | undefined =>
  attribute(child(parent, ...path), "val");

export const isTrue = (value?: string): boolean => value === "1" || value === "true" || value === "on";

/** A switch is on if its element is there, unless its value says otherwise. */
export const isOn = (element: Parent): boolean => element !== undefined && isTrue(attribute(element, "val") ?? "1");

export function textIn(element: Parent): string {
  let text = "";
  for (const node of element?.children ?? [])
    text += typeof node === "string" ? node : isElement(node) ? textIn(node) : "";
  return text;
}

/** Of the same content in a newer and an older form, the newer. */
export const preferredForm = (alternatives: Element): Parent =>
  children(alternatives).find((form) => children(form).length > 0);
