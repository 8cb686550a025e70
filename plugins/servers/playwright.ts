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
  main: ["browser_{navigate,click,type,select_option,snapshot}"],
  tools: {
    "browser_* !browser_snapshot": { followedBy: { tool: "browser_snapshot" } },
    browser_navigate: {
      description: "Open a URL, and show what is on its page. Every job on a web site starts with this.",
    },
    browser_click: {
      description: "Click a button or link of the open page. The target is its ref.",
      examples: [{ target: "e12" }],
    },
    browser_type: {
      description: "Type into a textbox of the open page. The target is its ref, and submit sends its form.",
      examples: [{ target: "e9", text: "blue socks", submit: true }],
    },
    browser_snapshot: { description: "Show the open page again." },
  },
};
