// A running studio, and a page on it that is driven as a person would drive it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Picture, UNDULA, watchProblems } from "../viewers/harness.js";

/** Milliseconds to wait for anything. The first page may have to wait for npm. */
const PATIENCE = 180_000;

/** Pixels by which two pictures of the same view may differ. */
const NOISE = 20;

/**
 * Starts `undula serve` in a folder.
 * @param {string} cwd
 * @param {string[]} args
 */
export async function serve(cwd, ...args) {
  const child = spawn(UNDULA, ["serve", ...args], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  process.on("exit", () => child.kill());
  for await (const url of createInterface(child.stdout)) return { url, stop: () => (child.kill(), ended) };
  throw new Error("`undula serve` printed no address");
}

/**
 * Waits until `check` gives something true, and gives that.
 * @template T
 * @param {string} what
 * @param {() => Promise<T> | T} check
 */
export async function until(what, check) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(100)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`gave up waiting until ${what}`);
}

export class Tab {
  /**
   * @param {import("playwright-core").BrowserContext} context
   * @param {string} url
   */
  static async open(context, url) {
    const tab = new Tab(await context.newPage());
    await tab.page.goto(url);
    return tab;
  }

  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    page.setDefaultTimeout(PATIENCE);
    this.page = page;
    this.problems = watchProblems(page);
  }

  /** Waits until the latest edit has been built, and shown if it is good. */
  built() {
    return this.page.locator("#stage[aria-busy=false]").waitFor();
  }

  /** @param {string} name */
  press(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  /** Waits for some words to show. @param {string} selector @param {string | RegExp} hasText */
  says(selector, hasText) {
    return this.page.locator(selector, { hasText }).first().waitFor();
  }

  async text() {
    return (await this.page.locator(".cm-line").allTextContents()).join("\n");
  }

  /** Replaces the whole text, and waits for its build. @param {string} text */
  async write(text) {
    await this.page.locator(".cm-content").focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
    await this.built();
  }

  /** Types at the end of the text. @param {string} keys */
  async type(keys) {
    await this.page.locator(".cm-content").focus();
    await this.page.keyboard.press("ControlOrMeta+End");
    await this.page.keyboard.type(keys);
  }

  /** A picture of a world, without what the page draws over it. */
  async picture(selector = "#stage") {
    const style = ".caption, #problems, #stage::after { visibility: hidden }";
    return new Picture(await this.page.locator(selector).screenshot({ style }));
  }

  /** A picture of a paused world, once it has stopped changing. */
  async still() {
    let last = await this.picture();
    await until("the world is still", async () => last.changed((last = await this.picture())) === 0);
    return last;
  }

  /** Waits until a world looks different from `before`. @param {Picture} before */
  differs(before, selector = "#stage") {
    return until(`${selector} changes`, async () => (await this.picture(selector)).changed(before) > NOISE);
  }

  /** Waits until the world looks as it did `before`. @param {Picture} before */
  matches(before) {
    return until("the world looks as before", async () => (await this.still()).changed(before) <= NOISE);
  }

  /** Drops a file on the page. @param {string} name @param {string} text */
  async drop(name, text) {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
      },
      [name, text],
    );
    await this.page.dispatchEvent("main", "drop", { dataTransfer });
  }
}
