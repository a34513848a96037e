// Replaces a page's clock and frames, so that a viewer's own timers play a world at exactly the times a test asks for.
{
  let now = 1;
  /** @type {FrameRequestCallback[]} */
  let waiting = [];

  const clockwork = {
    Date: class extends Date {
      static now() {
        return now;
      }
      getTime() {
        return now;
      }
    },
    requestAnimationFrame: (/** @type {FrameRequestCallback} */ callback) => waiting.push(callback),
    cancelAnimationFrame() {},

    /** Draws a frame at `seconds`, or else a moment after the last. */
    drawFrame(seconds = now / 1000 + 1e-6) {
      now = seconds * 1000;
      const due = waiting;
      waiting = [];
      for (const callback of due) callback(now);
    },

    /**
     * Draws frames, with time all but still, until `promise` settles.
     * @param {Promise<unknown>} promise
     */
    async drawUntil(promise) {
      const timer = setInterval(() => clockwork.drawFrame(), 20);
      await promise.finally(() => clearInterval(timer));
    },
  };
  Object.assign(window, clockwork);
}
