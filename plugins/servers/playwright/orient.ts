import type { Orientation } from "#plugin-api";

const EMPTY_TEXTBOX = /^ *- (textbox .*\[ref=\w+\])$/gm;
const MOST_TOLD = 3;

/** A small model presses a form's button before it has filled in anything. */
export const orient = (server: string): Orientation => ({
  afterCall({ status }, { calls }) {
    const snapshot = calls.findLast((call) => call.server === server && call.tool === "browser_snapshot");
    const empty = [...(snapshot?.text ?? "").matchAll(EMPTY_TEXTBOX)].slice(0, MOST_TOLD).map(([, box]) => box);
    if (status !== "ok" || empty.length === 0) return undefined;
    return `Still empty: ${empty.join(", ")}. If the request has a text for one, browser_type comes before any click.`;
  },
});
