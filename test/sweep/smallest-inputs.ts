// Finds small inputs that a provider accepts. It starts with what the schema requires, and mends what validation rejects.
import { childDeclaration, declarationOf, isRequired, typeOf } from '../../src/core/declaration.js';
import type { Declaration, Declarations } from '../../src/core/declaration.js';
import { isError, type Diagnostic } from '../../src/core/diagnostic.js';
import { valueAt, type Path } from '../../src/core/path.js';
import type { Json, Mapping } from '../../src/core/value.js';
import type { TypeSchema } from '../../src/plugin/provider-contract.js';
import { pathsWhere } from '../../src/providers/simulated/layers.js';
import { firstText, valuesFor } from './sample-values.js';

const MAX_ROUNDS = 90;
const MANIFEST = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'example' } };
const ONE_OF =
  /one of `([^`]+)` must be specified|(?:one\)? of|out of) \[(\S+)\] (?:is required|must be specified)|must be configured: \[(\S+)\]/;
const MORE_ITEMS = /requires \d+ item minimum|must contain at least \d+ elements/;
const CLASH = /can be specified, but `([^`]+)` were specified/;
const ALL_OF = /all of `([^`]+)` must be specified|Attribute "([^"]+)" must be specified|configured together: \[(.+)\]/;
const TOO_FEW = /must have a configuration value|must contain at least|Not enough list items|is required, but no/;

export type Place = Readonly<Record<string, string>>;

function smallest(declaration: Declaration, name: string, place: Place): Json {
  if (name === 'manifest' && declaration.type === 'any') return structuredClone(MANIFEST);
  // The provider panics while it plans an aws_bedrockagentcore_gateway_target whose block is empty.
  if (name === 'target_configuration' && declaration.fields?.['mcp']) return { mcp: [{}] };
  switch (typeOf(declaration)) {
    case 'object': {
      const required = Object.entries(declaration.fields ?? {}).filter(([, field]) => isRequired(declarationOf(field)));
      return Object.fromEntries(required.map(([key, field]) => [key, smallest(declarationOf(field), key, place)]));
    }
    case 'list':
      return Array.from({ length: declaration.min ?? 1 }, () =>
        smallest(declarationOf(declaration.items), name, place),
      );
    case 'map':
      return { example: smallest(declarationOf(declaration.values), name, place) };
    case 'number':
      return 1;
    case 'boolean':
      return false;
    default:
      return firstText(name, place);
  }
}

class Draft {
  readonly inputs: any;
  readonly #root: Declaration;
  readonly #place: Place;
  readonly #tried = new Set<string>();

  constructor(fields: Declarations, place: Place) {
    this.#root = { fields };
    this.#place = place;
    this.inputs = smallest(this.#root, '', place);
  }

  /** False if it has nothing left to try. */
  mend(problems: readonly Diagnostic[]): boolean {
    const before = JSON.stringify(this.inputs);
    const changed = new Set<string>();
    for (const { message, hint = '', path = [] } of problems.filter(isError)) {
      const complaint = `${message}\n${hint}`;
      const [oneOf, allOf] = [ONE_OF, ALL_OF].map((pattern) => this.#named(pattern.exec(complaint), path));
      const clashing = this.#named(CLASH.exec(complaint), path).at(-1);
      if (clashing) this.#drop(clashing);
      else if (oneOf!.length > 0) {
        // A choice that has been dropped for a clash is not made again.
        const choice = oneOf!.find((names) => !this.#tried.has(names.join()));
        if (choice && oneOf!.every((names) => this.#at(names) === undefined)) this.#add(choice);
      } else if (allOf!.length > 0) for (const names of allOf!) this.#add(names);
      else if (MORE_ITEMS.test(complaint) && this.#lengthen(path)) continue;
      else if (TOO_FEW.test(complaint)) this.#add(path.filter((step) => typeof step === 'string'));
      else this.#vary(path, complaint, changed);
    }
    return JSON.stringify(this.inputs) !== before;
  }

  /** The properties that a complaint lists, each as its keys. `<` stands for the parent of the one that complains. */
  #named(found: RegExpExecArray | null, path: Path): string[][] {
    const listed = found?.slice(1).find(Boolean)?.split(',') ?? [];
    const own = found?.[0].includes('is required') ? [path.filter((step) => typeof step === 'string')] : [];
    const keysOf = (text: string) =>
      (text.replace(/\[Value\(.*?\)\]/g, '').match(/[a-z]\w*|</gi) ?? []).reduce<string[]>(
        (keys, key) => (key === '<' ? keys.slice(0, -1) : [...keys, key]),
        [],
      );
    return [...listed.map(keysOf), ...own];
  }

  /** Of a list, it takes the first item. */
  #at(names: readonly string[]) {
    return names.reduce((value, name) => [value?.[name]].flat()[0], this.inputs);
  }

  #drop(names: readonly string[]): void {
    this.#tried.add(names.join());
    delete this.#at(names.slice(0, -1))?.[names.at(-1)!];
  }

  #add(names: readonly string[]): void {
    let [value, declaration] = [this.inputs, this.#root];
    for (const name of names) {
      const field = declaration.fields && childDeclaration(declaration, name);
      if (!field) return;
      value = value[name] ??= smallest(field, name, this.#place);
      [value, declaration] = Array.isArray(value) ? [value[0], declarationOf(field.items)] : [value, field];
    }
  }

  /** The new item differs from the first, because a set drops equal ones. */
  #lengthen(path: Path): boolean {
    const list = valueAt(this.inputs, path) as Json[] | undefined;
    if (!list?.length) return false;
    list.push(JSON.parse(JSON.stringify(list[0]).replace(/example(?=")|us-\w+-?1-?a/, `$&${list.length}`)));
    return true;
  }

  /** The path of a problem ends at a set, so the complaint has to say which value inside it is meant. */
  #vary(path: Path, complaint: string, changed: Set<string>): void {
    const leaves = pathsWhere(valueAt(this.inputs, path) ?? null, (part) => typeof part !== 'object', path);
    const isNamed = (leaf: Path) =>
      new RegExp(`\\b${leaf.findLast((step) => typeof step === 'string')}\\b`).test(complaint);
    const named = leaves.filter(isNamed);
    for (const leaf of named.length > 0 ? named : leaves) {
      const [key, value] = [leaf.join(), valueAt(this.inputs, leaf) as Json];
      if (changed.has(key)) continue;
      changed.add(key);
      this.#tried.add(`${key} ${JSON.stringify(value)}`);
      const next = valuesFor(complaint, value).find((one) => !this.#tried.has(`${key} ${JSON.stringify(one)}`));
      if (next !== undefined) (valueAt(this.inputs, leaf.slice(0, -1)) as any)[leaf.at(-1)!] = next;
    }
  }
}

/** `problems` is empty if `validate` has accepted the inputs. `place` has values for properties such as `region`. */
export async function smallestInputs(
  fields: Declarations,
  place: Place,
  validate: (inputs: Mapping) => Promise<readonly Diagnostic[]>,
): Promise<{ inputs: Mapping; problems: readonly Diagnostic[] }> {
  const draft = new Draft(fields, place);
  for (let round = 0; ; round++) {
    const inputs = structuredClone(draft.inputs);
    const problems = await validate(inputs);
    if (problems.length === 0 || round === MAX_ROUNDS || !draft.mend(problems)) return { inputs, problems };
  }
}

const fieldsOf = ({ fields, items }: Declaration) => Object.entries(fields ?? declarationOf(items).fields ?? {});

/** Providers mishandle a block that is empty, so one that requires nothing is made to require its first text. */
function required(block: Declaration): Declaration {
  const all = fieldsOf(block).map(([key, field]) => [key, declarationOf(field)] as const);
  const [key, text] = all.find(([, field]) => isRequired(field)) ?? all.find(([, { type }]) => type === 'string') ?? [];
  const fields = { ...Object.fromEntries(all), ...(key && { [key]: { ...text, optional: false } }) };
  return { ...block, optional: false, ...(block.fields ? { fields } : { items: { fields } }) };
}

/** The type's inputs once for each optional block that is a set or has computed fields, with that block required. */
export function withEachBlock({ inputs, outputs }: TypeSchema): Declarations[] {
  return Object.entries(inputs).flatMap(([key, declared]) => {
    const block = declarationOf(declared);
    const count = fieldsOf(block).length;
    const isComputed = fieldsOf(declarationOf(outputs[key])).length > count;
    return block.optional && count > 0 && (block.unordered || isComputed) ? { ...inputs, [key]: required(block) } : [];
  });
}
