import { formatPath, valueAt, type Path } from '../../../core/path.js';
import {
  containsSecret,
  containsUnknown,
  reveal,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../../core/value.js';
import type { Place } from '../../../plugin/provider-contract.js';
import type { ResourceType } from '../stored-object.js';
import { isStateOnly } from './known-providers.js';
import { fileClaim, isLocalFile } from './local-files.js';
import { namingOf, scopeOf } from './naming.js';
import { placeFor } from './place-of.js';
import { sharedClaimOf } from './shared-claims.js';

/** Where a provider instance keeps its objects. If its place is not known, the instance's name is used instead. */
export interface Scope {
  readonly instance: string;
  readonly place: Place | undefined;
}

/** The real name that an object occupies. `view` is all that is known of it. */
export function claimOf(type: ResourceType, view: Mapping, { instance, place }: Scope): Value | undefined {
  const { source, dir } = type.client.launch;
  if (isStateOnly(source)) return undefined;
  if (isLocalFile(type)) return fileClaim(view['filename'], dir);
  const shared = sharedClaimOf(source, type.name, view, place);
  if (shared !== undefined) return shared;
  const { parts } = namingOf(type);
  if (!parts) return UNKNOWN;
  const paths = new Map<string, Path>(
    [...parts, ...scopeOf(type).map((key) => [key])].map((one) => [formatPath(one), one]),
  );
  const values = [...paths.values()].map((path) => valueAt(view, path) ?? null);
  if (containsUnknown(values)) return UNKNOWN;

  const where = place ? Object.entries(placeFor(type, place, view) as Place) : [['instance', instance]];
  // The provider for Kubernetes has two names for most kinds.
  const kind = type.name.replace(/^(kubernetes_.*)_v\d\w*$/, '$1');
  const names = JSON.stringify(values.map((value) => reveal(value) || null));
  const claim = `${kind} ${names} (${where.map((part) => part.join(' ')).join(', ')})`;
  return containsSecret(values) ? secret(claim) : claim;
}
