import { isMapping, Unknown, UNKNOWN, type Mapping, type Value } from '../core/value.js';
import { Callable, type Call, type Result, type Work } from './results.js';
import { describe, type Run } from './run.js';
import type { Range } from './types.js';

/** The arguments of one call, each taken as the kind that the function needs. */
export class Arguments {
  constructor(
    readonly run: Run,
    readonly name: string,
    readonly given: readonly Result[],
    readonly call: Call,
  ) {}

  range(index: number): Range {
    return this.call.args[index] ?? this.call.range;
  }

  refuse(index: number, wanted: string): never {
    const message = `$${this.name} needs ${wanted} here, not ${describe(this.run.open(this.given[index]))}`;
    return this.run.fail('expression-type', this.range(index), message);
  }

  list(index: number): readonly Value[] | Unknown {
    return this.run.list(this.given[index], this.range(index));
  }

  mapping(index: number): Mapping | Unknown {
    const value = this.run.read(this.given[index], this.range(index));
    return value instanceof Unknown || isMapping(value) ? value : this.refuse(index, 'a mapping');
  }

  /** One mapping, or a list of them. */
  mappings(index: number): readonly Mapping[] | Unknown {
    const list = this.list(index);
    const items = list instanceof Unknown ? [list] : list.map((item) => this.run.open(item));
    if (items.includes(UNKNOWN)) return this.run.skip();
    if (items.every(isMapping)) return items;
    const other = describe(items.find((item) => !isMapping(item)));
    return this.run.fail('expression-type', this.range(index), `$${this.name} needs mappings here, not ${other}`);
  }

  function(index: number): Callable {
    const given = this.given[index];
    return given instanceof Callable ? given : this.refuse(index, 'a function');
  }

  /** Calls the function that is the second argument, with as many of the values as it takes. */
  back(...values: Result[]): Work<Result> {
    const callable = this.function(1);
    this.run.tick();
    return callable.call(values.slice(0, Math.max(1, callable.arity)), {
      range: this.call.range,
      args: [],
      item: undefined,
    });
  }
}
