// An equation on one line, as people type it: Office's own markup, and MathML for OpenDocument.
import { attribute, child, children, type Element, nameOf, textIn, valueAt } from "./xml.ts";

const grouped = (text = ""): string => (/^(\p{L}|[\d.]+|\([^()]*\)|\S)?$/u.test(text) ? text : `(${text})`);
const fraction = (above?: string, below?: string): string => `(${grouped(above)}/${grouped(below)})`;
const scripts = (below?: string, above?: string): string =>
  (below ? `_${grouped(below)}` : "") + (above ? `^${grouped(above)}` : "");
const root = (inner = "", degree = ""): string => (degree ? `root(${degree}, ${inner})` : `√${grouped(inner)}`);

export function officeEquation(element?: Element): string {
  if (!element) return "";
  const name = nameOf(element);
  const part = (inner: string): string => officeEquation(child(element, inner));
  const all = (inner?: string): string[] => children(element, inner).map(officeEquation);
  const setting = (key: string, usual: string): string => valueAt(element, `${name}Pr`, key) ?? usual;
  switch (name) {
    case "t":
      return textIn(element);
    case "del":
      return "";
    case "f":
      return setting("type", "") === "noBar"
        ? `${part("num")} over ${part("den")}`
        : fraction(part("num"), part("den"));
    case "sSub":
    case "sSup":
    case "sSubSup":
      return grouped(part("e")) + scripts(part("sub"), part("sup"));
    case "sPre":
      return scripts(part("sub"), part("sup")) + grouped(part("e"));
    case "limLow":
      return `${part("e")}${scripts(part("lim"))} `;
    case "limUpp":
      return `${part("e")}${scripts("", part("lim"))} `;
    case "nary":
      return `${setting("chr", "∫")}${scripts(part("sub"), part("sup"))} ${part("e")}`;
    case "rad":
      return root(part("e"), part("deg"));
    case "d":
      return setting("begChr", "(") + all("e").join(setting("sepChr", "|")) + setting("endChr", ")");
    case "func":
      return `${part("fName")} ${grouped(part("e"))}`;
    case "acc":
      return grouped(part("e")) + setting("chr", "\u0302");
    case "bar":
      return `${grouped(part("e"))}\u0305`;
    case "m":
      return `[${all("mr").join("; ")}]`;
    case "mr":
      return all("e").join(", ");
    case "eqArr":
      return all("e").join("; ");
    case "oMathPara":
      return all("oMath").join("\n");
    default:
      return all().join("");
  }
}

export function mathmlEquation(element: Element): string {
  const parts = children(element).map(mathmlEquation);
  const [first, second, third] = parts;
  switch (nameOf(element)) {
    case "annotation":
    case "annotation-xml":
    case "mphantom":
      return "";
    case "mfrac":
      return fraction(first, second);
    case "msup":
    case "mover":
      return grouped(first) + scripts("", second);
    case "msub":
    case "munder":
    case "msubsup":
    case "munderover":
      return grouped(first) + scripts(second, third);
    case "msqrt":
      return root(parts.join(""));
    case "mroot":
      return root(first, second);
    case "mfenced":
      return (attribute(element, "open") ?? "(") + parts.join(", ") + (attribute(element, "close") ?? ")");
    case "mtable":
      return parts.join("; ");
    case "mtr":
      return parts.join(", ");
    default:
      return parts.length > 0 ? parts.join("") : textIn(element).trim();
  }
}
