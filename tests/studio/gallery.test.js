// The first page, the ways to a creature of one's own, and the page's guards.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { after, afterEach, before, test } from "node:test";
import { launch, scratch } from "../viewers/harness.js";
import { serve, Tab, until } from "./harness.js";

const home = scratch();
const copies = path.join(home, "undula-creatures");
let browser, server;

before(async () => ([browser, server] = await Promise.all([launch(), serve(home, "--port", "0")])));
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
after(() => Promise.all([browser.close(), server.stop()]));

const open = async (address, options) =>
  Tab.open(await browser.newContext({ viewport: { width: 900, height: 600 }, ...options }), server.url + address);

test("the octopus and the sperm live on the first page, with no click", async () => {
  const tab = await open("");
  for (const name of ["octopus", "sperm"]) {
    const world = `#featured a:has-text("${name}") .live x3d-canvas`;
    await tab.differs(await tab.picture(world), world);
  }
  await tab.page.locator("#built-in img").first().waitFor();
  assert.deepEqual(tab.problems, []);
});

test("a built-in creature is saved as a copy, and the page says where", async () => {
  const tab = await open("edit?name=built-in/sperm.lsys");
  await tab.type("# mine");
  await tab.press("Save a copy");
  await tab.says(".notice", "undula-creatures");
  assert.match(readFileSync(path.join(copies, "sperm.lsys"), "utf8"), /# mine$/);
  await tab.page.reload();
  await tab.says("#state", /^saved/);
});

test("a new creature is made and duplicated by keyboard, in a narrow dark window", async () => {
  const tab = await open("", { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  const { page } = tab;
  const fits = () => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
  /** Tabs to the element with this id. */
  const reach = (id) =>
    until(`Tab reaches #${id}`, () => page.keyboard.press("Tab").then(() => page.locator(`#${id}:focus`).count()));
  for (const [id, name] of Object.entries({ new: "squid", duplicate: "twin" })) {
    await page.locator("#featured a, #stage[aria-busy=false]").first().waitFor();
    assert.ok(await fits());
    await reach(id);
    await page.keyboard.press("Enter");
    await page.keyboard.type(`${name}\n`);
    await tab.says("#name", `${name}.lsys`);
  }
  await tab.built();
  await reach("stage");
  await page.keyboard.press("Space");
  const before = await tab.still();
  await page.keyboard.press("ArrowLeft");
  await tab.differs(before);
  await reach("play");
  assert.deepEqual(readFileSync(path.join(copies, "twin.lsys")), readFileSync(path.join(copies, "squid.lsys")));
  assert.deepEqual(tab.problems, []);
});

test("old grammars and recordings can be dropped in", async () => {
  const tab = await open("edit?name=built-in/sperm.lsys");
  await tab.built();
  await tab.drop("two.l", "Line {\nangle 4\naxiom F\nF=FF\n}\nFork {\nangle 4\naxiom F\nF=F+F-F\n}\n");
  await tab.page.getByLabel("entry").selectOption("Fork");
  await tab.page.getByLabel("iterations").fill("2");
  await tab.says("#status", /^9 segments/);

  await tab.drop("follow.lsys", "axiom: ~(track, head) F");
  await tab.says("#name", "follow.lsys");
  await tab.built();
  const header = ["time", ...["head", "hand"].flatMap((part) => ["x", "y", "z"].map((axis) => `${part}_${axis}`))];
  const rows = Array.from({ length: 31 }, (_, row) => [row / 10, row / 30, 1.6, 0, row / 30, 1, 0.3]);
  await tab.drop("walk.csv", [header, ...rows].join("\n"));
  await tab.says("#time", /\/ 3\.\d s/);
  assert.equal(await tab.page.getByLabel("recording").inputValue(), "walk.csv");
});

test("names, titles and errors stay text", async () => {
  const markup = `<img src=x onerror="alert(1)">`;
  const tab = await open("edit?name=built-in/sperm.lsys");
  await tab.built();
  await tab.drop(`${markup}.lsys`, `title: ${markup}\ninclude: ${markup}\naxiom: F`);
  await tab.says("#name", markup);
  await tab.says("#problems", "<img");
  assert.equal(await tab.page.locator("img[src=x]").count(), 0);
  await tab.page.getByRole("link", { name: "Gallery" }).click();
  await tab.says("#own b", markup);
  await tab.says("#own .frame", "<img");
  assert.equal(await tab.page.locator("img[src=x]").count(), 0);
});

test("another site in the same browser can neither read, write nor build", async (t) => {
  const other = createServer((_, response) => response.setHeader("content-type", "text/html").end("<body>"));
  await once(other.listen(0, "127.0.0.1"), "listening");
  t.after(() => other.close());
  const { page } = await Tab.open(await browser.newContext(), `http://127.0.0.1:${other.address().port}/`);
  const session = await page.context().newCDPSession(page);
  const statuses = [];
  session.on("Network.responseReceivedExtraInfo", ({ statusCode }) => statuses.push(statusCode));
  await session.send("Network.enable");
  await page.evaluate((url) => {
    const quiet = { mode: "no-cors", referrerPolicy: "no-referrer" };
    return Promise.allSettled([
      fetch(`${url}api/listing`),
      fetch(`${url}world.x3d?name=built-in/sperm.lsys`, quiet),
      fetch(`${url}api/add?name=planted.lsys`, { ...quiet, method: "POST", body: "axiom: F" }),
    ]);
  }, server.url);
  await until("all three are answered", () => statuses.length >= 3);
  assert.deepEqual(statuses.slice(-3), [403, 403, 403]);
  assert.ok(!readdirSync(home, { recursive: true }).some((name) => name.includes("planted")));
});

test("with no viewer to be had, the page says what to do", async () => {
  const context = await browser.newContext();
  await context.route("**/vendor/**", (route) => route.abort());
  const tab = await Tab.open(context, server.url);
  await tab.says(".notice", "install npm");
  await tab.page.locator("#featured img").first().waitFor();
});
