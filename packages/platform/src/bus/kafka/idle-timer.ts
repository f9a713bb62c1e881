// @ts-expect-error: kafkajs publishes no types for its internals.
import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';

interface Queue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests: (this: Queue) => void;
}

// kafkajs 2.2.4 re-arms a 1 ms timer on every connection for ever, even with nothing to send.
// Queueing a request arms it anyway, so an empty queue can do without.
const prototype: Queue = RequestQueue.prototype;
const schedule = prototype.scheduleCheckPendingRequests;
prototype.scheduleCheckPendingRequests = function (): void {
  if (this.pending.length > 0) schedule.call(this);
};
