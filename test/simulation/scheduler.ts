/** Virtual time. One task runs at a time, with every promise that it settles, so a seed fixes the whole order. */
import type { Clock } from '@legato/machine';

interface Task {
  at: number;
  order: number;
  action: (() => void) | undefined;
  readonly owner: Process | undefined;
}

const before = (a: Task, b: Task): boolean => a.at < b.at || (a.at === b.at && a.order < b.order);
export const EPOCH = Date.UTC(2030, 0, 1);
const SETTLED = Promise.resolve();

export class Scheduler {
  now = EPOCH;
  readonly #heap: Task[] = [];
  #order = 0;

  after(delayMs: number, action: () => void, owner?: Process): Task {
    const task = { at: this.now + delayMs, order: 0, action, owner };
    this.#push(task);
    return task;
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  /** Runs tasks up to a time, or until `done`. False if that took more than `maxTasks`. */
  run(until: number, maxTasks: number, done?: () => boolean): Promise<boolean> {
    return new Promise((resolve) => {
      let left = maxTasks;
      // A tick queued from a microtask runs only once every other microtask has.
      const thenStep = (): void => process.nextTick(step);
      const step = (): void => {
        const action = done?.() ? undefined : this.#next(until);
        if (!action || left-- === 0) return resolve(!action);
        action();
        void SETTLED.then(thenStep);
      };
      void SETTLED.then(thenStep);
    });
  }

  #next(until: number): (() => void) | undefined {
    for (let task = this.#heap[0]; task && task.at <= until; task = this.#heap[0]) {
      this.#pop();
      if (!task.action || task.owner?.alive === false) continue;
      if (task.owner && task.owner.thawAt > task.at) {
        task.at = task.owner.thawAt;
        this.#push(task);
        continue;
      }
      this.now = task.at;
      return task.action;
    }
    this.now = until;
    return undefined;
  }

  #push(task: Task): void {
    const heap = this.#heap;
    task.order = this.#order++;
    let index = heap.length;
    for (
      let parent = heap[(index - 1) >> 1];
      parent && before(task, parent);
      parent = index > 0 ? heap[(index - 1) >> 1] : undefined
    ) {
      heap[index] = parent;
      index = (index - 1) >> 1;
    }
    heap[index] = task;
  }

  #pop(): void {
    const heap = this.#heap;
    const last = heap.pop();
    if (!last || heap.length === 0) return;
    let index = 0;
    for (let child = 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && before(heap[child + 1] as Task, heap[child] as Task)) child++;
      if (!before(heap[child] as Task, last)) break;
      heap[index] = heap[child] as Task;
      index = child;
    }
    heap[index] = last;
  }
}

/** A simulated process. When it dies nothing of it runs again; while it is frozen its tasks wait. */
export class Process implements Clock {
  alive = true;
  thawAt = 0;
  /** How far its clock is from the providers'. */
  skewMs = 0;
  /** Called if it dies. */
  readonly mourners = new Set<() => void>();
  readonly name: string;
  readonly #scheduler: Scheduler;

  constructor(scheduler: Scheduler, name: string) {
    this.#scheduler = scheduler;
    this.name = name;
  }

  now(): number {
    return this.#scheduler.now + this.skewMs;
  }

  after(delayMs: number, action: () => void): () => void {
    const task = this.#scheduler.after(delayMs, action, this);
    return () => void (task.action = undefined);
  }

  kill(): void {
    this.alive = false;
    for (const mourn of this.mourners) mourn();
  }
}
