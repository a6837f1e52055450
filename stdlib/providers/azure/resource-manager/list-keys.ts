import { ProviderError } from '../../../../src/plugin/index.js';
import { defineLookup } from '../define.js';
import { parseId } from './address.js';
import { findType } from './catalog.js';

export const listKeys = defineLookup({
  description: 'The keys or connection strings of a resource, which Azure gives only to an action such as listKeys.',
  example: 'resource: ${cache}',
  inputs: {
    resource: { type: 'string', reference: 'id', description: 'The resource: its id, or a reference to it.' },
    action: {
      type: 'string',
      default: 'listKeys',
      pattern: '^(list\\w*|sharedKeys|readonlykeys)$',
      message: 'Only an action that changes nothing can be a lookup, such as listKeys or listConnectionStrings.',
      description: 'The name of the action.',
    },
    apiVersion: {
      type: 'string',
      optional: true,
      description: "The API version. Defaults to the one that is shipped for the resource's type.",
    },
  },
  outputs: { result: { secret: true, description: "Azure's whole answer, as its documentation shows it." } },

  async read(call) {
    const { resource, action, apiVersion } = call.inputs;
    const type = parseId(resource)?.type;
    const version = type && (apiVersion ?? findType(type)?.version);
    if (!version) {
      throw new ProviderError(type ? `no API version is shipped for ${type}` : `"${resource}" is not a resource's id`, {
        code: 'invalid-value',
        path: ['resource'],
        hint: type ? 'Add "apiVersion:".' : 'Refer to the resource, as in "resource: ${NAME}".',
      });
    }
    const { fetchBody } = await import('./requests.js');
    const result = await fetchBody(call, `list the keys of ${resource}`, 'POST', `${resource}/${action}`, version);
    return result && { outputs: { result } };
  },
});
