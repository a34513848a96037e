// Times an edit's two shares, as the page sees them: `node tests/studio/measure.js [CREATURE] [EDITS]`.
import { launch, scratch } from "../viewers/harness.js";
import { serve, Tab } from "./harness.js";

const [creature = "octopus", edits = "15"] = process.argv.slice(2);
const [browser, server] = await Promise.all([launch(), serve(scratch(), creature, "--port", "0")]);
const tab = await Tab.open(await browser.newContext({ viewport: { width: 1280, height: 800 } }), server.url);
await tab.built();
// With no graphics card, drawing frames would take the processors from both.
await tab.press("Pause");
await tab.page.evaluate(() => performance.clearMeasures());
for (let edit = 0; edit < Number(edits); edit++) {
  await tab.page.getByLabel("seed").fill(String(100 + edit));
  await tab.built();
  await tab.still();
}

console.log(`${creature}: ${await tab.page.locator("#status").textContent()}`);
const shares = { build: "server, from the request to the parsed reply", load: "viewer, from that to the loaded world" };
for (const [name, what] of Object.entries(shares)) {
  const times = await tab.page.evaluate((name) => performance.getEntriesByName(name).map((it) => it.duration), name);
  const [least, median, most] = [0, times.length >> 1, -1].map((at) =>
    times
      .sort((a, b) => a - b)
      .at(at)
      .toFixed(0),
  );
  console.log(`${what}: median ${median} ms, from ${least} to ${most} over ${times.length} edits`);
}
await Promise.all([browser.close(), server.stop()]);
