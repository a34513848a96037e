// Times a world in X_ITE.
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { ROOT, launch } from "../tests/viewers/harness.js";

const PAGE = `<!doctype html><script src="/x_ite.min.js"></script>
  <x3d-canvas splashScreen="false" notifications="false" style="width:640px;height:480px"></x3d-canvas>`;

/**
 * Milliseconds for X_ITE to load `world`, and then for each frame.
 * @param {string} world
 * @returns {Promise<{ load: number, frame: number }>}
 */
export async function watchInViewer(world) {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    if (pathname === "/") return void response.setHeader("content-type", "text/html").end(PAGE);
    if (pathname.endsWith(".js")) response.setHeader("content-type", "text/javascript");
    const file = pathname === "/world.x3d" ? world : path.join(ROOT, "node_modules/x_ite/dist", pathname);
    createReadStream(file)
      .on("error", () => response.writeHead(404).end())
      .pipe(response);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
  const browser = await launch();
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`);
    return await page.evaluate(async () => {
      const { X3D, requestAnimationFrame } = /** @type {any} */ (globalThis);
      const frames = async (/** @type {number} */ count) => {
        const start = performance.now();
        for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
        return (performance.now() - start) / count;
      };
      await frames(10);
      const start = performance.now();
      await X3D.getBrowser().loadURL(new X3D.MFString("/world.x3d"));
      const load = performance.now() - start;
      await frames(4);
      return { load, frame: await frames(12) };
    });
  } finally {
    await browser.close();
    server.close();
  }
}
