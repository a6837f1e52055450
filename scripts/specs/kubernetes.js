// The standard kinds, as the API server of the integration tests describes them.
import { createJiti } from 'jiti';

const VERSION = 'v1.34.3';
const VERBS = ['create', 'get', 'patch', 'delete'];
const LICENCE = `Made from the OpenAPI documents of Kubernetes ${VERSION} (https://github.com/kubernetes/kubernetes).
Copyright The Kubernetes Authors, under the Apache License 2.0: https://www.apache.org/licenses/LICENSE-2.0
Descriptions are shortened, and keywords that Drystone does not use are left out.
`;

const jiti = createJiti(import.meta.url);
const { startKubernetes } = await jiti.import('../../test/support/terraform-kubernetes.ts');
const { schemasIn, schemaNameOf } = await jiti.import('../../stdlib/providers/kubernetes/openapi.ts');

async function readKinds({ read }) {
  const { gitVersion } = await read('/version');
  if (gitVersion !== VERSION) throw new Error(`The API server is ${gitVersion}. Set VERSION in ${import.meta.url}.`);
  const { groups } = await read('/apis');
  const versions = groups.flatMap((group) => group.versions.map(({ version }) => [group.name, version]));
  const [index, schemas] = [{}, {}];
  for (const [group, version] of [['core', 'v1'], ...versions]) {
    const path = group === 'core' ? '/api/v1' : `/apis/${group}/${version}`;
    const document = await read(`/openapi/v3${path}`);
    Object.assign(schemas, schemasIn(document));
    for (const { name: plural, kind, namespaced, verbs } of (await read(path)).resources) {
      if (plural.includes('/') || !VERBS.every((verb) => verbs.includes(verb))) continue;
      const schema = schemaNameOf(document, { group, version, kind });
      index[`${group}/${version}:${kind}`] = { plural, namespaced, schema, description: schemas[schema].description };
    }
  }
  return { index, schemas };
}

export async function readSpecification() {
  const cluster = await startKubernetes();
  const parts = await readKinds(cluster).finally(cluster.stop);
  return { parts, licence: LICENCE, count: Object.keys(parts.index).length };
}
