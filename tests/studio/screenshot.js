// Takes the manual's picture of the studio: `node tests/studio/screenshot.js docs/images/studio.png`.
import { launch, scratch } from "../viewers/harness.js";
import { serve, Tab } from "./harness.js";

const [browser, server] = await Promise.all([launch(), serve(scratch(), "octopus", "--port", "0")]);
const context = await browser.newContext({ viewport: { width: 1400, height: 820 }, colorScheme: "dark" });
const tab = await Tab.open(context, server.url);
await tab.built();
await tab.page.getByLabel("Time").fill("1.5");
await tab.page.locator(".macroName", { hasText: "wave" }).first().click();
await tab.page.mouse.move(0, 0);
await tab.still();
// The time of the build would tell of this machine.
await tab.page.screenshot({ path: process.argv[2] ?? "studio.png", style: "#status { visibility: hidden }" });
await Promise.all([browser.close(), server.stop()]);
