/** How Pulumi's properties differ from Drystone's. The table holds only what a package's usual spelling does not say. */
import { declarationOf, typeOf, type Declaration, type Declarations } from '../../core/declaration.js';
import { entriesOf, fieldOf, mappingOf, type Json } from '../../core/value.js';
import type { TypeSchema } from '../../plugin/provider-contract.js';

export interface Rule {
  /** Pulumi's name for the property. `s` stands for the usual one with an s added. */
  readonly name?: string | undefined;
  /**
   * With `flat`, Pulumi has one value where Drystone has a list, and with `list` it is the reverse. With `inline`, its
   * fields stand among those of the object around it.
   */
  readonly shape?: 'flat' | 'list' | 'inline' | undefined;
  /** What Pulumi fills in where the program gives nothing. */
  readonly default?: Json | undefined;
  /** Pulumi takes an asset or an archive for this path. */
  readonly asset?: true | undefined;
  /** The rules for its fields, or their key among the shared ones. */
  readonly fields?: Rules | string | undefined;
  /** The property in the major version before, if its name or shape was another. */
  readonly was?: Rule | undefined;
}

/** By Drystone's names. A text stands for a rule that has only a name. 1 stands for `flat`, and 2 for `inline`. */
export interface Rules {
  readonly [name: string]: Rule | string | 1 | 2;
}

export interface Dialect {
  /** Pulumi's usual name for a property. */
  readonly spell: (name: string) => string;
  readonly shared: (key: string) => Rules;
}

/** `ipv6_cidr_block` becomes `ipv6CidrBlock`. */
export function fromSnakeCase(name: string): string {
  return name.replaceAll(/(?<=.)_+(.)/g, (_, first: string) => first.toUpperCase());
}

/** `SSEAlgorithm` becomes `sseAlgorithm`, and `KMSMasterKeyID` becomes `kmsMasterKeyId`. */
export function fromPascalCase(name: string): string {
  // Pulumi keeps `id` for the identifier.
  if (name === 'Id') return 'awsId';
  const words = name.replaceAll(/(?<=[A-Z])[A-Z]+(?![a-z])/g, (rest) => rest.toLowerCase());
  return words.charAt(0).toLowerCase() + words.slice(1);
}

export function fromResourceManager(name: string): string {
  return name === 'apiVersion' ? 'azureApiVersion' : name;
}

/** One property, as both sides know it. */
export interface Property extends Omit<Rule, 'name' | 'fields' | 'was'> {
  readonly name: string;
  /** Where Drystone has it. It has several steps below an `inline` object. */
  readonly path: readonly string[];
  readonly declaration: Declaration;
  readonly rules: Rules;
  readonly former: boolean;
}

/** The fields of all the forms that an object may take. Undefined if it is not an object with fields. */
export function fieldsOf(declaration: Declaration): Declarations | undefined {
  if (!declaration.oneOf) return declaration.fields;
  const forms = [declaration.fields, ...declaration.oneOf.map((form) => fieldsOf(declarationOf(form)))];
  const all = forms.filter((fields) => fields !== undefined);
  if (all.length <= 1) return all[0];
  const names = new Set(all.flatMap((fields) => Object.keys(fields)));
  return mappingOf(
    [...names].map((name) => {
      const oneOf = [...new Set(all.flatMap((fields) => fieldOf(fields, name) ?? []))];
      return [name, oneOf.length > 1 ? { oneOf } : declarationOf(oneOf[0])];
    }),
  );
}

/** What a list or a map holds. Undefined if the value is never of that kind. */
export function contentOf(declaration: Declaration, kind: 'list' | 'map'): Declaration | undefined {
  if (declaration.oneOf) {
    const oneOf = declaration.oneOf.flatMap((form) => contentOf(declarationOf(form), kind) ?? []);
    return oneOf.length > 1 ? { oneOf } : oneOf[0];
  }
  if (typeOf(declaration) !== kind) return undefined;
  return declarationOf(kind === 'list' ? declaration.items : declaration.values);
}

/** A property of an object comes before one with the same name inside an `inline` object. */
export function propertiesOf(fields: Declarations, rules: Rules, dialect: Dialect): Property[] {
  const all = entriesOf(fields).flatMap(([key, declared]): Property[] => {
    const [short = {}, usual] = [fieldOf(rules, key), dialect.spell(key)];
    const rule: Rule =
      typeof short === 'number'
        ? { shape: short === 1 ? 'flat' : 'inline' }
        : typeof short === 'string'
          ? { name: short }
          : short;
    const declaration = declarationOf(declared);
    return [rule, ...(rule.was ? [rule.was] : [])].flatMap((version) => {
      const { fields: within = {}, shape } = version;
      const name = version.name === 's' ? `${usual}s` : (version.name ?? usual);
      const inner = typeof within === 'string' ? dialect.shared(within) : within;
      if (shape !== 'inline')
        return { ...version, name, path: [key], declaration, rules: inner, former: version !== rule };
      return propertiesOf(fieldsOf(declaration) ?? {}, inner, dialect).map((one) => ({
        ...one,
        path: [key, ...one.path],
      }));
    });
  });
  return all.sort((a, b) => a.path.length - b.path.length);
}

/** The fields of a resource's whole value: its id, inputs and outputs. */
export function wholeOf({ inputs, outputs }: Pick<TypeSchema, 'inputs' | 'outputs'>): Declarations {
  const nested = (name: string): boolean => Boolean(fieldsOf(declarationOf(inputs[name])));
  // Where the two differ, an object may have some fields in each.
  const both = Object.keys(outputs).filter((name) => Object.hasOwn(inputs, name) && nested(name));
  const merged = both.map(
    (name) => [name, { oneOf: [declarationOf(outputs[name]), declarationOf(inputs[name])] }] as const,
  );
  return { id: 'string', ...inputs, ...outputs, ...mappingOf(merged) };
}
