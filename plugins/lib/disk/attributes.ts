// Linux's extended attributes, which also hold a file's ACL. No link is followed.
import { dlopen } from "bun:ffi";

const { symbols: libc } = dlopen("libc.so.6", {
  llistxattr: { args: ["ptr", "ptr", "usize"], returns: "i64" },
  lgetxattr: { args: ["ptr", "ptr", "ptr", "usize"], returns: "i64" },
  lsetxattr: { args: ["ptr", "ptr", "ptr", "usize", "i32"], returns: "i32" },
  lremovexattr: { args: ["ptr", "ptr"], returns: "i32" },
});

/** The kernel's limit for a value, and for the list of names. */
const buffer = Buffer.alloc(65_536);

const cString = (text: string): Buffer => Buffer.from(`${text}\0`);

/** The values are in base64. A disk without attributes gives none. */
export function readAttributes(path: string): Record<string, string> {
  const file = cString(path);
  const listed = Math.max(0, Number(libc.llistxattr(file, buffer, buffer.length)));
  const entries = buffer
    .toString("utf8", 0, listed)
    .split("\0")
    .flatMap((name) => {
      const length = name ? Number(libc.lgetxattr(file, cString(name), buffer, buffer.length)) : -1;
      return length < 0 ? [] : [[name, buffer.toString("base64", 0, length)]];
    });
  return Object.fromEntries(entries);
}

/** Gives the file exactly these attributes, and says whether that was allowed. */
export function writeAttributes(path: string, wanted: Record<string, string>): boolean {
  const [file, present] = [cString(path), readAttributes(path)];
  const results = Object.keys({ ...present, ...wanted }).map((name) => {
    const value = wanted[name];
    if (value === present[name]) return 0;
    if (value === undefined) return libc.lremovexattr(file, cString(name));
    return libc.lsetxattr(file, cString(name), buffer, buffer.write(value, "base64"), 0);
  });
  return results.every((result) => result === 0);
}
