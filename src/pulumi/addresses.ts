/** Drystone's addresses for Pulumi's resources. They are stored in state, so these rules never change. */
import { formatAddress, NAME_PATTERN, type Address } from '../core/address.js';

/** Pulumi identifies a resource by its name, its type and the types of its parents, but not by their names. */
export interface Urn {
  readonly stack: string;
  readonly project: string;
  /** The types of its parents, outermost first. The stack itself is not among them. */
  readonly parents: readonly string[];
  readonly type: string;
  readonly name: string;
}

export const STACK_TYPE = 'pulumi:pulumi:Stack';
const URN = /^urn:pulumi:(.*?)::(.*?)::(.*?)::(.*)$/s;

export function parseUrn(text: string): Urn | undefined {
  const match = URN.exec(text);
  if (!match) return undefined;
  const [, stack = '', project = '', types = '', name = ''] = match;
  const parents = types.split('$');
  const type = parents.pop() ?? '';
  return { stack, project, parents: parents.filter((parent) => parent !== STACK_TYPE), type, name };
}

export function formatUrn({ stack, project, parents, type, name }: Urn): string {
  return `urn:pulumi:${stack}::${project}::${[...parents, type].join('$')}::${name}`;
}

/** The name of a resource of a Pulumi YAML program: `index.html` becomes `index-html`. A valid name is kept. */
export function nameFor(logicalName: string): string {
  if (NAME_PATTERN.test(logicalName)) return logicalName;
  const name = logicalName.replaceAll(/[^\w-]+/g, '-').replaceAll(/^-|-$/g, '');
  return NAME_PATTERN.test(name) ? name : `r-${name}`;
}

/** `aws:s3/bucket:Bucket` and `aws:s3:Bucket` become `aws-s3-Bucket`. */
function nameOfType(token: string): string {
  const [pack = '', ...rest] = token.split(':');
  const last = rest.pop() ?? '';
  const module = rest.flatMap((part) => part.split('/'));
  if (module.length > 1 && module.at(-1)?.toLowerCase() === last.toLowerCase()) module.pop();
  return nameFor([pack, ...module.filter((part) => part !== 'index'), last].filter(Boolean).join('-'));
}

/**
 * The address of a resource of a running program, such as `acme-Site/aws-s3-Bucket[shop-content]`. It holds what the
 * URN holds, so an edit moves a resource in Drystone exactly when it does in Pulumi.
 */
export function addressOfUrn({ parents, type, name }: Pick<Urn, 'parents' | 'type' | 'name'>): Address {
  const outer = parents.map((parent) => ({ name: nameOfType(parent) }));
  return formatAddress([...outer, { name: nameOfType(type), key: name }]);
}
