import type { NodeId } from '../core/graph.js';
import type { Value } from '../core/value.js';
import { FAILED, type Lazy, type Task, type Use, type Work } from './source.js';

export interface Link {
  readonly label: string;
  /** Where this task refers to the next one in the cycle. The last task refers to the first. */
  readonly use: Use | undefined;
}

/** Runs tasks one at a time, in a fixed order, until each is done or waits for the value of a node. */
export class TaskQueue {
  /** The node values that the graph walk has supplied so far. */
  readonly known: Map<NodeId, Value> = new Map();
  readonly #onCycle: (links: readonly Link[]) => void;
  #ready: Task[] = [];
  #parked: Task[] = [];
  #paused: { readonly task: Task; readonly ids: readonly NodeId[] }[] = [];

  constructor(onCycle: (links: readonly Link[]) => void) {
    this.#onCycle = onCycle;
  }

  spawn(label: string, work: Work<Lazy>): Task {
    const task: Task = { kind: 'task', label, work, result: undefined, waitsFor: undefined, waiters: undefined };
    this.#ready.push(task);
    return task;
  }

  /**
   * Runs until no task can continue. Returns the nodes whose values must be added to `known` before the next run, or
   * an empty list when all tasks are done.
   */
  async run(): Promise<readonly NodeId[]> {
    for (const paused of this.#paused.splice(0)) {
      if (paused.ids.every((id) => this.known.has(id))) this.#ready.push(paused.task);
      else this.#paused.push(paused);
    }
    while (this.#ready.length > 0) {
      const batch = this.#ready;
      this.#ready = [];
      for (const task of batch) {
        for (let promise = this.#advance(task, undefined); promise;) promise = this.#advance(task, await promise);
      }
      if (this.#ready.length === 0) this.#breakCycles();
    }
    return [...new Set(this.#paused.flatMap(({ ids }) => ids))];
  }

  #advance(task: Task, input: unknown): Promise<unknown> | undefined {
    const step = task.work?.next(input);
    if (!step) return undefined;
    if (step.done) this.#finish(task, step.value);
    else if (step.value.kind === 'promise') return step.value.promise;
    else if (step.value.kind === 'values') {
      this.#paused.push({ task, ids: step.value.ids });
    } else {
      task.waitsFor = step.value;
      (step.value.task.waiters ??= []).push(task);
      this.#parked.push(task);
    }
    return undefined;
  }

  #finish(task: Task, result: Lazy): void {
    task.result = result;
    task.work = undefined;
    task.waitsFor = undefined;
    for (const waiter of task.waiters ?? []) if (waiter.waitsFor?.task === task) this.#wake(waiter);
    task.waiters = undefined;
  }

  #wake(task: Task): void {
    task.waitsFor = undefined;
    this.#ready.push(task);
  }

  /**
   * Finds and breaks dependency cycles. A task waits for at most one other task, so any new cycle includes a task that
   * was parked since the last check.
   */
  #breakCycles(): void {
    const reachedFrom = new Map<Task, Task>();
    const starts = this.#parked;
    this.#parked = [];
    for (const start of starts) {
      if (reachedFrom.has(start)) continue;
      const trail: Task[] = [];
      let task: Task | undefined = start;
      for (; task?.waitsFor && !reachedFrom.has(task); task = task.waitsFor.task) {
        reachedFrom.set(task, start);
        trail.push(task);
      }
      if (task && reachedFrom.get(task) === start) this.#breakCycle(trail.slice(trail.indexOf(task)));
    }
  }

  #breakCycle(cycle: readonly Task[]): void {
    const weak = cycle.find(({ waitsFor }) => waitsFor?.use?.weak);
    if (weak) return this.#wake(weak);
    this.#onCycle(cycle.map(({ label, waitsFor }) => ({ label, use: waitsFor?.use })));
    for (const task of cycle) task.waitsFor = undefined;
    for (const task of cycle) this.#finish(task, FAILED);
  }
}
