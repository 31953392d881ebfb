const { setTimeout: sleep } = require('node:timers/promises');

/** Retries until `check` neither throws nor returns false. On time-out, throws what it last threw. */
async function eventually(check, { timeout = 120_000, interval = 1000 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      const value = await check();
      if (value === false) throw new Error(`still false after ${timeout} ms: ${check}`);
      return value;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(interval);
  }
}

module.exports = { eventually };
