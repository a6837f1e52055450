/** Every place where a project declares or uses a name. */
import { parseAddress } from '../core/address.js';
import type { SourceSpan } from '../core/source.js';
import { parseTemplate, type Reference } from '../expression/index.js';
import { entryOf, spanWithin, type Named, type Node, type ResourceBlock, type ScalarNode } from '../language/index.js';
import { TEST_FILES } from '../project/check-tests.js';
import { blocksOf, isComponent, type AnyBody, type ProjectModel } from './project-model.js';
import { leavesOf, nodeAt } from './tree.js';

export type NameKind =
  'resources' | 'lookups' | 'variables' | 'config' | 'inputs' | 'outputs' | 'providers' | 'functions';

export interface Definition {
  readonly named: Named;
  readonly kind: NameKind;
  readonly body: AnyBody;
}

export interface Occurrence {
  readonly named: Named;
  readonly span: SourceSpan;
  /** Names that mean something else here, such as `plan` in a test. */
  readonly taken?: readonly string[];
  /** It stands in a filter, where the same word may be a field of the item. */
  readonly isUnsure?: boolean;
}

const IN_TESTS = ['plan', 'outputs'];
const IN_POLICIES = ['resource', 'change'];
/** Each name in an address, and the key that may follow it. */
const ADDRESS_PART = /([A-Za-z][\w-]*)(?:\[(?:"(?:[^"\\]|\\.)*"|'[^']*'|\$\{[^}]*\}|[^\]]*)\]?)?(?:\/|$)/gy;
const COMPARED_ADDRESS = /(?<=\baddress\s*(?:!?=\s*|in\s*\[[^\]]*))(?<=[\s=[,])(['"])(.*?)\1/g;
const UNCOMPARED_TEXT = /(=\s*)?(['"])(.*?)\2(\s*!?=)?/g;

export class Occurrences {
  readonly definitions = new Map<Named, Definition>();
  readonly all: Occurrence[] = [];
  /** For each body, the words in filters that name nothing in it, and so are fields of the items. */
  readonly itemFields = new Map<AnyBody, Set<string>>();
  /** The components that read their own name or address. */
  readonly selfNaming = new Map<AnyBody, Set<string>>();
  /** Where config, inputs or a component's outputs are read as a mapping, in which their names are data. */
  readonly wholeReads = new Map<ReadonlyMap<string, Named>, SourceSpan>();
  readonly #model: ProjectModel;
  /** What an anchor holds is met again at each of its aliases. */
  readonly #seen = new Set<string>();

  constructor(model: ProjectModel) {
    this.#model = model;
    for (const body of model.bodies()) this.#inBody(body);
    for (const path of model.pathsOf('stack', 'stacks/**/*.{yaml,yml}')) {
      this.#inKeys(nodeAt(model.rootOf(path), ['config']), model.program.config);
    }
    for (const path of model.pathsOf('test', TEST_FILES)) this.#inTests(nodeAt(model.rootOf(path), ['tests']));
  }

  #add(named: Named | undefined, span: SourceSpan, details: Partial<Occurrence> = {}): void {
    const key = `${span.file.path} ${span.start}`;
    if (!named || this.#seen.has(key)) return;
    // The span of a key or a step takes in its quotes.
    const start = span.file.text.indexOf(named.name, span.start);
    if (start < 0 || start >= span.end) return;
    this.#seen.add(key);
    this.all.push({ ...details, named, span: { file: span.file, start, end: start + named.name.length } });
  }

  #inBody(body: AnyBody): void {
    const { resources, lookups, variables, outputs, providers } = body;
    const own = isComponent(body) ? { inputs: body.inputs } : { config: body.config, functions: body.functions };
    for (const [kind, section] of Object.entries({ resources, lookups, variables, outputs, providers, ...own })) {
      for (const named of (section as ReadonlyMap<string, Named>).values()) {
        this.definitions.set(named, { named, kind: kind as NameKind, body });
        this.#add(named, named.nameSpan);
      }
    }
    for (const { value } of [...variables.values(), ...outputs.values()]) this.#inValue(value, body);
    for (const { config } of providers.values()) this.#inValue(config, body);
    for (const block of blocksOf(body)) {
      const { properties, when, forEach, key, options } = block;
      for (const node of [properties, when, forEach, key, ...Object.values(options)]) this.#inValue(node, body);
      this.#inKeys(properties, this.#model.componentOf(block)?.inputs);
      for (const scalar of [options.dependsOn, options.replaceWith].flatMap(scalarsIn))
        this.#inDependency(scalar, body);
      for (const { text, span } of scalarsIn(options.provider)) {
        this.#add(providers.get(text) ?? this.#model.program.providers.get(text), span);
      }
    }
    for (const policy of isComponent(body) ? [] : body.policies.values()) {
      if (policy.kind === 'plugin') this.#inValue(policy.config, body);
      else for (const node of [policy.when, policy.require, policy.message]) this.#inValue(node, body, IN_POLICIES);
    }
  }

  #inTests(tests: Node | undefined): void {
    const { program } = this.#model;
    for (const { value: test } of tests?.kind === 'mapping' ? tests.entries : []) {
      this.#inKeys(entryOf(test, 'config')?.value, program.config);
      this.#inValue(entryOf(test, 'expect')?.value, program, IN_TESTS);
      const outputs = entryOf(test, 'sandboxOutputs')?.value;
      for (const { key, keySpan } of outputs?.kind === 'mapping' ? outputs.entries : []) {
        const first = keySpan.file.text.charAt(keySpan.start);
        const style = first === '"' ? 'double-quoted' : first === "'" ? 'single-quoted' : 'plain';
        this.#inAddress({ kind: 'scalar', text: key, value: key, span: keySpan, style }, 0, key, program);
      }
    }
  }

  #inKeys(node: Node | undefined, names: ReadonlyMap<string, Named> | undefined): void {
    for (const { key, keySpan } of node?.kind === 'mapping' ? node.entries : []) this.#add(names?.get(key), keySpan);
  }

  #inDependency(scalar: ScalarNode, body: AnyBody): void {
    const { text } = scalar;
    if (!text.startsWith('${')) return this.#inAddress(scalar, 0, text, body);
    for (const { 1: left, 3: quoted = '', 4: right, index } of text.matchAll(UNCOMPARED_TEXT)) {
      if (!left && !right && text[index - 1] !== '[' && parseAddress(quoted))
        this.#inAddress(scalar, index + 1, quoted, body);
    }
  }

  /** `address` stands at `offset` in the scalar's text. */
  #inAddress(scalar: ScalarNode, offset: number, address: string, start: AnyBody): void {
    let body: AnyBody | undefined = start;
    for (const { 1: name = '', index } of address.matchAll(ADDRESS_PART)) {
      const block: ResourceBlock | undefined = body?.resources.get(name) ?? body?.lookups.get(name);
      this.#add(block, spanWithin(scalar, offset + index, offset + index + name.length));
      body = block && this.#model.componentOf(block);
    }
  }

  #inValue(node: Node | undefined, body: AnyBody, taken?: readonly string[]): void {
    for (const scalar of scalarsIn(node)) {
      const { references, functions } = parseTemplate(scalar.text);
      // In `tables[chosen]`, the whole bracket is a key.
      const keys = references.flatMap(({ steps }) =>
        steps.flatMap((step) => (step.kind === 'lookup' ? step.start : [])),
      );
      for (const reference of references) {
        const isUnsure = reference.possible && !keys.includes(reference.start);
        this.#inReference(scalar, reference, body, { taken, isUnsure });
      }
      for (const { 1: name = '', index } of functions.length > 0 ? scalar.text.matchAll(/\$(\w+)/g) : []) {
        const span = spanWithin(scalar, index + 1, index + 1 + name.length);
        if (functions.includes(name)) this.#add(this.#model.program.functions.get(name), span);
      }
      for (const { 2: address = '', index } of taken ? scalar.text.matchAll(COMPARED_ADDRESS) : []) {
        this.#inAddress(scalar, index + 1, address, body);
      }
    }
  }

  #inReference(scalar: ScalarNode, reference: Reference, body: AnyBody, details: Partial<Occurrence>): void {
    const { name, start, end, steps } = reference;
    const addStep = (index: number, names: ReadonlyMap<string, Named> | undefined): void => {
      const step = steps[index];
      if (step && 'key' in step) this.#add(names?.get(String(step.key)), spanWithin(scalar, step.start, step.end));
      else if (names) this.wholeReads.set(names, spanWithin(scalar, start, end));
    };
    const note = (words: Map<AnyBody, Set<string>>, word: string): void =>
      void words.set(body, (words.get(body) ?? new Set<string>()).add(word));

    if (details.taken?.includes(name)) return addStep(0, name === 'outputs' ? body.outputs : undefined);
    if (name === (isComponent(body) ? 'inputs' : 'config'))
      return addStep(0, isComponent(body) ? body.inputs : body.config);
    if (name === 'component') return note(this.selfNaming, steps[0]?.kind === 'field' ? steps[0].key : 'address');
    const block = body.resources.get(name) ?? body.lookups.get(name);
    const named = block ?? body.variables.get(name);
    if (!named && reference.possible) note(this.itemFields, name);
    this.#add(named, spanWithin(scalar, start, end), details);
    if (block) addStep(block.forEach ? 1 : 0, this.#model.componentOf(block)?.outputs);
  }
}

function scalarsIn(node: Node | undefined): ScalarNode[] {
  return [...leavesOf(node)].flatMap(({ scalar }) => scalar ?? []);
}
