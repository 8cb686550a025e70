import type { PluginProfile } from "#plugin-api";

/** @playwright/mcp. An action only names the file of its snapshot, so the page is read after each. */
export const playwright: PluginProfile = {
  name: "playwright",
  match: {
    server: "Playwright",
    tools: [
      "browser_handle_dialog(accept, promptText?)",
      "browser_fill_form(fields)",
      "browser_press_key(key)",
      "browser_type(element?, target, text, submit?, slowly?)",
      "browser_navigate(url)",
      "browser_navigate_back()",
      "browser_snapshot(target?, filename?, depth?, boxes?)",
      "browser_click(element?, target, doubleClick?, button?, modifiers?)",
      "browser_select_option(element?, target, values)",
    ],
  },
  readOnly: ["browser_navigate"],
  main: ["browser_{navigate,click,type,select_option}"],
  tools: {
    "browser_* !browser_snapshot": { followedBy: { tool: "browser_snapshot" } },
    browser_navigate: {
      description: "Open a URL, and show what is on its page. Every job on a web site starts with this.",
    },
    browser_click: {
      description: "Press a button or link on a web site, to get something done there. The target is its ref.",
      examples: [{ element: "Order button", target: "e12" }],
      advanced: ["doubleClick", "button", "modifiers"],
    },
    browser_type: {
      description: "Fill in a form on a web site, and send it with submit. The target is the ref of its textbox.",
      examples: [{ element: "Search textbox", target: "e9", text: "blue socks", submit: true }],
      advanced: ["slowly"],
    },
    browser_snapshot: { description: "Show the open page again.", advanced: ["target", "filename", "depth", "boxes"] },
  },
  orient: async (server) => (await import("./playwright/orient.ts")).orient(server),
};
