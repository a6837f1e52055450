import { ProviderError, type ReplaceCause } from '../../../../src/plugin/index.js';
import type { Report } from '../define.js';
import { tlsName, type AccountInputs } from './account-declarations.js';

type Shape = Pick<AccountInputs, 'sku' | 'kind'>;

const isPremium = (sku: string): boolean => sku.startsWith('Premium');
const isZonal = (sku: string): boolean => sku.endsWith('ZRS');
const isRetired = (kind: string): boolean => kind === 'Storage' || kind === 'BlobStorage';

function retiredKind(message: string): ProviderError {
  return new ProviderError(message, { code: 'invalid-value', path: ['kind'], hint: 'Set kind to StorageV2.' });
}

export function checkNewKind({ kind }: Shape): void {
  if (isRetired(kind)) throw retiredKind(`Azure no longer creates accounts of kind ${kind}`);
}

export function hasAccessTiers({ sku, kind }: Shape): boolean {
  return !isPremium(sku) && (kind === 'StorageV2' || kind === 'BlobStorage');
}

export function checkAccountShape(inputs: AccountInputs, report: Report): void {
  const { sku, kind } = inputs;
  if ((kind === 'BlockBlobStorage' || kind === 'FileStorage') && !isPremium(sku)) {
    const hint = 'Set sku to Premium_LRS or Premium_ZRS, or leave kind out.';
    report({ path: ['kind'], message: `an account of kind ${kind} needs a Premium sku`, hint });
    return;
  }
  if (kind === 'BlobStorage' && (isPremium(sku) || isZonal(sku))) {
    const hint = 'Leave kind out, or choose Standard_LRS, Standard_GRS or Standard_RAGRS.';
    report({ path: ['sku'], message: `an account of kind ${kind} cannot have the sku ${sku}`, hint });
    return;
  }
  if (isRetired(kind)) {
    const hint = 'Set kind to StorageV2. An account that exists is upgraded in place, and keeps its data.';
    report({ path: ['kind'], severity: 'warning', message: `Azure has retired the kind ${kind}`, hint });
  }
  const account = `an account of kind ${kind} with the sku ${sku}`;
  if (inputs.accessTier !== undefined && !hasAccessTiers(inputs)) {
    report({ path: ['accessTier'], message: `${account} has no access tiers`, hint: 'Leave accessTier out.' });
  }
  if (inputs.hierarchicalNamespace && !hasAccessTiers(inputs) && kind !== 'BlockBlobStorage') {
    const hint = 'Use kind StorageV2 with a Standard sku, or kind BlockBlobStorage with a Premium one.';
    report({ path: ['hierarchicalNamespace'], message: `${account} cannot have a hierarchical namespace`, hint });
  }
  if (tlsName(inputs.minimumTlsVersion) !== 'TLS1_2') {
    const hint = 'Leave minimumTlsVersion out to require 1.2.';
    const message = 'Azure Storage has retired TLS 1.0 and 1.1';
    report({ path: ['minimumTlsVersion'], severity: 'warning', message, hint });
  }
}

/** Only the second region of a Standard account can be added or dropped in place, and only an old kind upgraded. */
export function shapeReplacements(before: Shape, after: Shape): ReplaceCause[] {
  if (before.kind === 'StorageV2' && isRetired(after.kind)) {
    throw retiredKind(
      `this account is of kind StorageV2 in Azure, and cannot go back to the retired kind ${after.kind}`,
    );
  }
  const causes: ReplaceCause[] = [];
  if (isPremium(before.sku) !== isPremium(after.sku)) {
    causes.push({ path: ['sku'], reason: 'cannot be changed between Standard and Premium in place' });
  } else if (isZonal(before.sku) !== isZonal(after.sku)) {
    causes.push({ path: ['sku'], reason: 'zone redundancy cannot be added or removed in place' });
  }
  const upgrade = after.kind === 'StorageV2' && isRetired(before.kind);
  if (before.kind !== after.kind && !upgrade) causes.push({ path: ['kind'], reason: 'cannot be changed in place' });
  return causes;
}
