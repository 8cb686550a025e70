const CHANGED_LINE = /^(?:[ |]*)\d+ ([-+]).*/gm;

/** Colours the lines of a diff in a text that is already safe to print. */
export const withDiffColours = (text: string): string =>
  process.env.NO_COLOR || process.env.TERM === "dumb"
    ? text
    : text.replace(CHANGED_LINE, (line, sign) => `\x1b[${sign === "+" ? 32 : 31}m${line}\x1b[0m`);
