import { error, type Diagnostic } from '../core/diagnostic.js';
import type { GraphNode, NodeId } from '../core/graph.js';
import type { SourceSpan } from '../core/source.js';
import { describeCycle } from './describe-cycle.js';
import type { CompileRequest } from './request.js';
import { TaskQueue } from './task-queue.js';

export const MAX_RESOURCES = 100_000;

/** The sort key of a node: the index of each enclosing block and loop item, outermost first. */
export type Order = readonly number[];

export interface Round {
  readonly nodes: readonly GraphNode[];
  readonly diagnostics: readonly Diagnostic[];
  /** The nodes whose values the next round needs. Empty when compilation is finished. */
  readonly wanted: readonly NodeId[];
}

function compareOrder(a: Order, b: Order): number {
  for (let at = 0; at < a.length && at < b.length; at++) if (a[at] !== b[at]) return (a[at] ?? 0) - (b[at] ?? 0);
  return a.length - b.length;
}

/** The state of one compilation. It runs in rounds, for as long as loops and conditions need values from the graph. */
export class Compiler {
  readonly request: CompileRequest;
  readonly tasks: TaskQueue = new TaskQueue((links) => this.report(describeCycle(links)));
  /** The program or component that declares each lookup. */
  readonly lookups: Map<NodeId, object> = new Map();
  /** A provider's component runs during each walk. */
  isLive = false;
  #lastRound: Promise<unknown> = Promise.resolve();
  #nodes: { readonly node: GraphNode; readonly order: Order }[] = [];
  #diagnostics: Diagnostic[] = [];
  readonly #reported = new Set<string>();
  readonly #counts = { resources: 0, components: 0 };
  #stopped = false;
  #serial = 0;

  constructor(request: CompileRequest) {
    this.request = request;
  }

  /** A limit has been passed and reported, so nothing more is expanded. */
  get stopped(): boolean {
    return this.#stopped;
  }

  emit(node: GraphNode, order: Order = []): void {
    this.#nodes.push({ node, order });
  }

  freshId(kind: string): NodeId {
    return `${kind}:${++this.#serial}`;
  }

  /** Drops duplicates, so that an error in the body of a loop or a component is reported once. */
  report(diagnostic: Diagnostic): void {
    const { code, message, span } = diagnostic;
    const key = `${code}\n${span?.file.path}\n${span?.start}\n${message}`;
    if (this.#reported.has(key)) return;
    this.#reported.add(key);
    this.#diagnostics.push(diagnostic);
  }

  reportAll(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) this.report(diagnostic);
  }

  stop(diagnostic: Diagnostic): void {
    if (!this.#stopped) this.report(diagnostic);
    this.#stopped = true;
  }

  /** Adds to the number of resources or components. Returns false once a limit has been exceeded. */
  count(what: 'resources' | 'components', more: number, span: () => SourceSpan | undefined): boolean {
    this.#counts[what] += more;
    if (this.#counts[what] > MAX_RESOURCES && !this.#stopped) {
      const hint = 'Check the loops, or split the program into several projects.';
      this.stop(
        error('limit-exceeded', `the program has more than 100,000 ${what}, which is the limit`, {
          hint,
          span: span(),
        }),
      );
    }
    return !this.#stopped;
  }

  /** Whatever runs during a walk may ask for a round too, so rounds take turns. */
  round(): Promise<Round> {
    const round = this.#lastRound.then(() => this.#round());
    this.#lastRound = round;
    return round;
  }

  async #round(): Promise<Round> {
    const wanted = await this.tasks.run();
    const nodes = this.#nodes.sort((a, b) => compareOrder(a.order, b.order)).map(({ node }) => node);
    const diagnostics = this.#diagnostics;
    this.#nodes = [];
    this.#diagnostics = [];
    return { nodes, diagnostics, wanted };
  }
}
