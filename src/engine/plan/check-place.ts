/** Judges what a refresh found: "gone" and "there" mean nothing if the provider points at another place. */
import type { Address } from '../../core/address.js';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { sameValue, type Mapping } from '../../core/value.js';
import type { Provider } from '../../plugin/provider-contract.js';
import { textOf, type ProviderBinding, type StateObject } from '../../state/index.js';
import { describePlace } from '../connections.js';
import { shellWord } from '../recovery.js';

/** An object that has the recorded name, but was made at another time or has another unique id. */
export interface Recreated {
  readonly address: Address;
  readonly output: string;
}

interface Counts {
  readonly gone: number;
  readonly kept: readonly StateObject[];
  readonly recreated: readonly Recreated[];
}

/**
 * Some objects are read in the project or subscription that their own record names, so they read back wherever the
 * provider points. This gives true if every such object names another place than the provider's.
 */
function areElsewhere(objects: readonly StateObject[], place: Mapping, provider: Provider): boolean {
  return Object.keys(place).some((part) => {
    const said = objects.flatMap(({ providerType, inputs, outputs }) => {
      const schema = provider.resourceSchema(providerType);
      const follows = schema?.placeFor?.(place, inputs)[part] !== undefined;
      return (follows && textOf({ ...outputs, ...schema?.originIn?.(outputs) }[part])) || [];
    });
    return said.length > 0 && said.every((one) => one.toLowerCase() !== textOf(place[part])?.toLowerCase());
  });
}

export function checkPlace(
  record: ProviderBinding,
  { binding, provider }: { readonly binding: ProviderBinding; readonly provider: Provider },
  { gone, kept, recreated }: Counts,
): Diagnostic[] {
  const confirmed = record.place !== undefined && binding.place !== undefined;
  const check = 'Check that its settings and credentials point at the right place.';
  const { place, config } = binding;
  if (place && !record.place && sameValue(record.config, config) && areElsewhere(kept, place, provider)) {
    const message = `this stack's ${record.name} resources are not in ${describePlace(place)}, where the provider now points`;
    return [error('place-changed', message, { hint: `Nothing has been touched. ${check}` })];
  }
  const [first] = recreated;
  if (first && !confirmed) {
    const message = `the provider ${record.name} seems to point at another place: the ${first.address} there has another ${first.output}`;
    const hint = `Nothing has been touched. ${check} If they do, and you want to manage what is there, run: drystone refresh`;
    return [error('place-changed', message, { hint, address: first.address })];
  }
  // One missing object says little about a provider that reaches no cloud.
  if (!confirmed && kept.length === 0 && gone >= (provider.sandbox === 'not-needed' ? 2 : 1)) {
    const message =
      gone > 1
        ? `all ${gone} resources of the provider ${record.name} seem to be gone`
        : `the only resource of the provider ${record.name} seems to be gone`;
    return [error('all-vanished', message, { hint: `${check} If all really is gone, run: drystone refresh` })];
  }
  return recreated.map(({ address, output }) =>
    error('not-ours', `${address} is not the object that this stack had: it has another ${output}`, {
      address,
      hint:
        'It seems to have been deleted, and another made under its name. Nothing has been touched.\n' +
        `To leave that one alone:  drystone state forget ${shellWord(address)}\n` +
        'To manage it from now on: drystone refresh',
    }),
  );
}
