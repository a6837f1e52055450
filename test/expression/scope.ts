import { expect } from 'vitest';
import { mappingOf, secret, UNKNOWN, type Value } from '../../src/core/value.js';
import {
  evaluateTemplate,
  FunctionError,
  parseTemplate,
  type Binding,
  type EvaluateOptions,
  type HostFunction,
  type Scope,
  type Shape,
} from '../../src/expression/index.js';

const TABLE: Shape = {
  title: 'aws:dynamodb:Table',
  fields: {
    id: 'string',
    name: 'string',
    arn: 'string',
    size: 'number',
    password: 'string',
    note: { type: 'string', optional: true },
    ips: { items: 'string' },
  },
};
const table = (name: string, size: number): Value => ({
  id: UNKNOWN,
  name,
  arn: UNKNOWN,
  size,
  password: secret('hunter2'),
  ips: UNKNOWN,
});
const TABLES = new Map([
  ['orders', table('shop-orders', 2)],
  ['carts', table('shop-carts', 1)],
]);

const VALUES: Record<string, Value> = {
  stack: 'prod',
  config: { region: 'eu', count: 3, zones: ['a', 'b', 'c'], apiKey: secret('hunter2'), blank: null },
  each: { key: 'orders', value: table('mine', 5) },
  db: table('main', 9),
  'my-db': { 'web-1': { port: 80 }, null: 1, in: 2 },
  n: 4,
  word: 'hello',
  off: 'false',
  nothing: null,
  none: [],
  one: [{ name: 'solo', ports: [80] }],
  apps: [
    { name: 'web', env: 'prod', ports: [80, 443], team: 'sales', public: true },
    { name: 'api', env: 'dev', ports: [8080], team: 'ops', public: false, note: 'x' },
    { name: 'job', env: 'dev', ports: [], team: 'ops', public: false },
  ],
  teams: { sales: { lead: 'Ann', members: ['a', 'b'] }, ops: { lead: 'Bo', members: ['c'] } },
  tags: { stack: 'wrong', prod: 'right', 'cost centre': 7 },
  numbered: mappingOf<Value>([
    ['10', 'ten'],
    ['2', 'two'],
    ['x', 'ex'],
  ]),
  odd: mappingOf<Value>([
    ['__proto__', 1],
    ['constructor', 2],
    ['then', 3],
    ['sequence', true],
  ]),
  grid: [[1, 2], [3]],
  empty: {},
  later: UNKNOWN,
  hidden: secret({ user: 'root', hunter2: 'x', list: [1, 2] }),
  hiddenLater: secret(UNKNOWN),
};

const SHAPES: Record<string, Shape> = {
  stack: { type: 'string' },
  config: {
    fields: {
      region: 'string',
      count: 'number',
      zones: { items: 'string' },
      apiKey: 'string',
      blank: 'any',
      label: { type: 'string', optional: true },
    },
  },
  each: { fields: { key: 'string', value: TABLE } },
  db: TABLE,
  'sales-data': TABLE,
  tables: { values: TABLE },
};

const FUNCTIONS = new Map<string, HostFunction>(
  Object.entries<HostFunction>({
    slug: (text) => (text as string).toLowerCase().replaceAll(' ', '-'),
    'my-echo': (value) => Promise.resolve(value),
    file(path) {
      throw new FunctionError(`there is no file ${path as string}`, { hint: 'Check the path.' });
    },
    buggy(value) {
      throw new TypeError(`oops ${value as string}`);
    },
    date: () => new Date(0) as never,
    nan: () => [NaN],
    meddle: (list) => (list as string[]).push('z'),
    never: () => new Promise(() => {}),
    spin() {
      for (;;);
    },
  }),
);

export function makeScope(asked: string[] = []): Scope {
  const bindings = new Map<string, Binding>(
    Object.entries(VALUES).map(([name, value]) => [name, { kind: 'value', value }]),
  );
  bindings.set('sales-data', { kind: 'absent', reason: 'it is switched off' });
  bindings.set('broken', { kind: 'failed' });
  bindings.set('tables', {
    kind: 'items',
    keys: () => [...TABLES.keys()],
    item(key) {
      asked.push(key);
      const value = TABLES.get(key);
      if (key === 'drafts') return { kind: 'absent', reason: 'it is switched off' };
      return value === undefined ? undefined : { kind: 'value', value };
    },
  });
  return {
    shapeOf: (name) => (bindings.has(name) ? (SHAPES[name] ?? {}) : undefined),
    bindingOf: (name) => bindings.get(name),
    names: () => bindings.keys(),
    explainUnknown: (name) => (name === 'inputs' ? 'Only a component has inputs.' : undefined),
    functions: FUNCTIONS,
  };
}

export async function valueOf(text: string, options?: EvaluateOptions) {
  const template = parseTemplate(text);
  expect(template.problems).toEqual([]);
  const outcome = await evaluateTemplate(template, makeScope(), options);
  if (!outcome.ok) throw new Error(JSON.stringify(outcome.problems));
  return outcome.value;
}

export async function problemsOf(text: string, options?: EvaluateOptions) {
  const template = parseTemplate(text);
  const outcome = await evaluateTemplate(template, makeScope(), options);
  if (outcome.ok) throw new Error(`No problem, but the value ${JSON.stringify(outcome.value)}`);
  return [...template.problems, ...outcome.problems];
}

/** `marked` has ⟦ and ⟧ around the exact place of its one problem, whose message or hint holds `words`. */
export async function expectProblem(marked: string, code: string, words: string, options?: EvaluateOptions) {
  const text = marked.replace(/[⟦⟧]/g, '');
  const found = (await problemsOf(text, options)).map(({ start, end, code, message, hint }) => ({
    place: `${text.slice(0, start)}⟦${text.slice(start, end)}⟧${text.slice(end)}`,
    code,
    words: `${message} | ${hint}`,
  }));
  expect(found).toEqual([{ place: marked, code, words: expect.stringContaining(words) }]);
}

export const wrap = (expression: string) => `\${${expression}}`;
