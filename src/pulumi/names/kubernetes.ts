/** Both sides write a Kubernetes object as its manifest, and name its type alike. */
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { isMapping, mappingOf, withFields, type Mapping } from '../../core/value.js';
import { GENERATED_NAME } from '../../plugin/provider-contract.js';
import { readInputs } from './translate.js';
import type { InputOptions, Translated, Translator } from './types.js';

const TOKEN = /^kubernetes:([a-z\d.-]+)\/(v\w+):(\w+)$/;

/** Why a token stands for no kind of object, if it does not. */
export function kubernetesRefusal(token: string): Diagnostic | undefined {
  const [, group = '', , kind = ''] = TOKEN.exec(token) ?? [];
  const refuse = (hint: string): Diagnostic =>
    error('unknown-type', `Drystone has no type for Pulumi's ${token}`, { hint });
  if (group === 'helm.sh') return refuse('Use helm_release of the Terraform provider hashicorp/helm.');
  if (!kind || group === 'yaml' || group === 'kustomize')
    return refuse('Declare each object as a resource of its own.');
  const isStandard = !group.includes('.') || group.endsWith('.k8s.io');
  if (isStandard && kind.endsWith('List')) return refuse('Declare each item as a resource of its own.');
  return kind.endsWith('Patch') ? refuse('Import the object, and declare the fields that you manage.') : undefined;
}

export function kubernetesTranslator(token: string): Translator {
  const [, group, version = '', kind = ''] = TOKEN.exec(token) ?? [];
  const apiVersion = group === 'core' ? version : `${group}/${version}`;
  const read = (given: Mapping, options?: InputOptions): Translated => {
    const own = withFields(given, [
      ['apiVersion', undefined],
      ['kind', undefined],
    ]);
    const fields = mappingOf(Object.keys(own).map((name) => [name, 'any' as const]));
    return readInputs(own, fields, { subject: token, rules: {}, spell: (name) => name, shared: () => ({}) }, options);
  };
  return {
    inputs(given, options) {
      const { value, problems } = read(given, options);
      const { metadata = {} } = value;
      const lacksName = isMapping(metadata) && !metadata['name'];
      const named =
        lacksName &&
        withFields(metadata, [
          ['name', GENERATED_NAME],
          ['generateName', undefined],
        ]);
      return { value: named ? { ...value, metadata: named } : value, problems };
    },
    outputs: (value) => ({ apiVersion, kind, ...value }),
    state: read,
    inputPath: (path) => path,
    outputPath: (path) => path,
  };
}
