import { setTimeout as sleep } from "node:timers/promises";

/** Runs the task after each call, but only once for all the calls that come while it is busy. */
export function coalesced(task: () => Promise<void>, delayMs = 0): () => Promise<void> {
  let calls = 0;
  let served = 0;
  let busy = false;
  return async () => {
    calls++;
    if (busy) return;
    busy = true;
    try {
      while (served < calls) {
        if (delayMs) await sleep(delayMs);
        served = calls;
        await task();
      }
    } finally {
      busy = false;
    }
  };
}
