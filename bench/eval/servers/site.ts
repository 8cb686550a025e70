// A small web site for the jobs of fetch and Playwright. What its forms are sent goes into a file.
import { appendFileSync } from "node:fs";
import { join } from "node:path";

export const SITE = "http://localhost:8099";
export const SENT = "sent.txt";

const PAGES: Record<string, [title: string, body: string]> = {
  "/": [
    "Riverside Library",
    '<p>Welcome to the library on Mill Lane.</p><a href="/hours">Opening hours</a> <a href="/fees">Fees</a> <a href="/events">Events</a>',
  ],
  "/hours": [
    "Opening hours",
    "<p>Monday to Friday we are open from 9:30 to 19:00.</p><p>On Saturdays we close at 13:45. We are closed on Sundays.</p>",
  ],
  "/fees": [
    "Fees",
    "<p>A yearly card costs 27 euros for adults, and nothing for children.</p><p>A late book costs 35 cents a day.</p>",
  ],
  "/events": [
    "Events",
    "<ul><li>Chess club, on Tuesdays in room 4</li><li>Poetry night, on 18 March in the attic</li><li>Repair cafe, on 2 April in the yard</li></ul>",
  ],
  "/status": [
    "Service status",
    "<p>The catalogue is working.</p><p>The printer on the second floor is out of order until Thursday.</p>",
  ],
  "/newsletter": [
    "Newsletter",
    '<form method="post"><label>Email <input name="email"></label> <button>Subscribe</button></form>',
  ],
  "/renew": [
    "Your loans",
    '<form method="post"><p>The Salt Path is due tomorrow.</p><button name="renew" value="yes">Renew</button></form>',
  ],
};

export function serveSite(folder: string): void {
  Bun.serve({
    hostname: "127.0.0.1",
    port: Number(new URL(SITE).port),
    async fetch(request) {
      const { pathname } = new URL(request.url);
      if (request.method === "POST")
        appendFileSync(join(folder, SENT), `${pathname} ${decodeURIComponent(await request.text())}\n`);
      const [title, body] = request.method === "POST" ? ["Thank you", "<p>That is done.</p>"] : (PAGES[pathname] ?? []);
      const page = `<!doctype html><html><head><title>${title}</title></head><body><article><h1>${title}</h1>${body}</article></body></html>`;
      return title
        ? new Response(page, { headers: { "content-type": "text/html" } })
        : new Response("Not found", { status: 404 });
    },
  });
}
