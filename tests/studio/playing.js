// Play mode, as a person plays: by the pointer and the keys, and judged by what X_ITE has drawn.
import assert from "node:assert/strict";
import { test } from "node:test";
import { shared, until } from "./harness.js";

const ARM = `let long = 1 in 0.5..2
let curl = 0
background: white
view: 0, 0
clip: straight
clip: bent, curl=60
axiom: [ f(2) +(90) f(1.5) @ball c(red) o(ball) f(-0.2) !(0.4) F(0.4) ] [ -(90) f(2) +(90) c(green) !(0.2) F +(curl) F ]
    c(blue) !(0.15) ~(reach, ball) F(long) F(long) F(long) @tip
`;

const WALKER = `let body = 2 in 1..3
background: white
ground: 0.3 * sin(20 * x)
axiom: ~(walk, 6 * sin(18 * t), 6 * cos(18 * t), 20) &(90) c(blue) !(0.5) Legs F(body) Legs
Legs => [ Leg ] [ ~(mirror) Leg ]
Leg => +(90) ^(30) !(0.1) ~(leg) F &(100) F(1.5)
`;

/** Opens a grammar in Play mode, and keeps the last step's orders and answer. */
async function play(name, text) {
  const tab = await (await shared()).edit(name, text, { webgl: true });
  const last = {};
  tab.page.on("response", async (response) => {
    if (!response.url().includes("/api/play/step")) return;
    const session = new URLSearchParams(response.request().postData()).get("session");
    Object.assign(last, { session }, await response.json().catch(() => null));
  });
  await tab.page.getByLabel("Play mode").check();
  await until("it runs", () => last.time > 0);
  return { tab, page: tab.page, last, stage: await tab.page.locator("#stage").boundingBox() };
}

/** The pixels in which one of red, green and blue outshines the others, each as its place in the picture. */
async function pixels(tab, channel) {
  const { data, width } = await tab.picture();
  const found = [];
  for (let at = 0; at < data.length; at += 4)
    if ([1, 2].every((other) => data[at + channel] > data[at + ((channel + other) % 3)] + 50))
      found.push([(at / 4) % width, Math.floor(at / 4 / width)]);
  return found;
}

const [RED, GREEN, BLUE] = [0, 1, 2];
const middle = (places) => [0, 1].map((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length);
const apart = (a, b) => Math.hypot(...a.map((part, axis) => part - b[axis]));

export default function () {
  test("an arm chases a dragged ball, through an edit and a change of clip, and the session is freed", async () => {
    const { tab, page, last, stage } = await play("arm.lsys", ARM);
    const ball = async () => middle(await pixels(tab, RED));
    const start = await ball();
    const spot = [stage.width / 2, stage.height / 2 + 15];
    await page.mouse.move(stage.x + start[0], stage.y + start[1]);
    await page.mouse.down();
    await page.mouse.move(stage.x + spot[0], stage.y + spot[1], { steps: 3 });
    await page.mouse.up();
    const isCaught = async () =>
      apart(await ball(), spot) < 5 && (await pixels(tab, BLUE)).some((pixel) => apart(pixel, spot) < 10);
    await until("the arm has the ball", isCaught);

    const first = last.session;
    await page.getByRole("slider", { name: "long" }).fill("0.9");
    await until("the edit runs", () => last.session !== first);
    await until("the new arm has the ball", isCaught);
    const ask = (session) =>
      fetch(new URL("/api/play/step", page.url()), {
        method: "POST",
        body: new URLSearchParams({ session, orders: "{}" }),
      });
    await until("the old session has ended", async () => (await ask(first)).status === 410);

    const [straight, second] = [middle(await pixels(tab, GREEN)), last.session];
    await tab.press("bent");
    await until("the twig has bent", async () => apart(middle(await pixels(tab, GREEN)), straight) > 4);
    assert.equal(last.session, second);
    await tab.press("Let go");
    await until("the ball is back", async () => apart(await ball(), start) < 5);

    await page.getByLabel("Play mode").uncheck();
    await until("that has ended too", async () => (await ask(second)).status === 410);
    assert.equal(await page.locator(".goal").count(), 0);
    assert.deepEqual(tab.problems, []);
  });

  test("a walker is steered by keys and taps, and stays in sight on fresh ground", async () => {
    const { tab, page, last, stage } = await play("walker.lsys", WALKER);
    const ground = () =>
      page.evaluate(() => {
        const { rootNodes } = document.querySelector("x3d-canvas").browser.currentScene;
        return [...[...rootNodes].find((node) => node?.geometry?.color).geometry.coord.point[0]];
      });
    const [start, laid] = [last.dolly, await ground()];
    await page.getByLabel("Speed").selectOption("4");
    await page.locator("#stage").focus();
    await page.keyboard.down("ArrowRight");
    await until("the ground has moved", async () => apart(await ground(), laid) > 5);
    await page.keyboard.up("ArrowRight");
    // The camera stands 30° round from the front.
    const [x, , z] = last.dolly.map((part, axis) => part - start[axis]);
    assert.ok(Math.abs(Math.atan2(-z, x) - Math.PI / 6) < 0.4, `it went by ${x}, ${z}`);
    assert.ok(apart(middle(await pixels(tab, BLUE)), [stage.width / 2, stage.height / 2]) < stage.height / 4);

    await page.getByLabel("Speed").selectOption("1");
    await page.mouse.click(stage.x + 20, stage.y + stage.height / 2);
    const target = await until("it has a target", () => last.target);
    await until("it has arrived", () => !last.target);
    assert.ok(apart(last.dolly, target) < 2.5);
    assert.deepEqual(tab.problems, []);
  });

  test("the camera goes evenly beside a hopper, which stays in sight", async () => {
    const { tab, last } = await play(
      "hopper.lsys",
      WALKER.replace("20) &(90)", "20, gait=hop) &(90)").replace(/^ground.*/m, ""),
    );
    const [start, heights] = [last.dolly, []];
    await until("it has made some leaps", async () => {
      assert.ok((await pixels(tab, BLUE)).length > 0);
      heights.push(last.dolly[1]);
      return apart(last.dolly, start) > 8;
    });
    // It settles by under a tenth as Play begins.
    assert.ok(Math.max(...heights) - Math.min(...heights) < 0.2, String(heights));
    assert.deepEqual(tab.problems, []);
  });
}
