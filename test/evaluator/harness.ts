// Compiles a program with the real reader and plugin loader, and walks it with a visitor that only echoes inputs.
import type { Diagnostic } from '../../src/core/diagnostic.js';
import type { LookupNode, ResourceNode } from '../../src/core/graph.js';
import { formatSpan } from '../../src/core/source.js';
import { display, UNKNOWN, type Mapping } from '../../src/core/value.js';
import { walkGraph, type Visit } from '../../src/core/walk-graph.js';
import { compileProgram, type CompileRequest } from '../../src/evaluator/index.js';
import { readProgram } from '../../src/language/index.js';
import * as api from '../../src/plugin/index.js';
import { createPluginLoader } from '../../src/providers/load-plugins.js';
import { projectFiles } from '../../src/project/project-files.js';
import { tempFolder } from '../support/folder.js';

const create = () => ({ id: 'never-called', outputs: { arn: '' } });
const cloud = api.defineProvider({
  config: { region: { type: 'string', optional: true } },
  resources: {
    Box: api.defineResource({
      inputs: {
        name: { type: 'string', optional: true },
        size: { type: 'integer', optional: true },
        zones: { type: 'list', items: 'string', optional: true },
        tags: { type: 'map', values: 'string', optional: true },
        password: { type: 'string', secret: true, optional: true },
        data: { type: 'any', optional: true },
      },
      outputs: { arn: 'string' },
      create,
    }),
    Note: api.defineResource({ inputs: { title: 'string' }, outputs: { arn: 'string' }, create }),
  },
  lookups: { Zones: api.defineLookup({ inputs: {}, outputs: { names: { items: 'string' } }, read: () => undefined }) },
});

interface Options extends Partial<Pick<CompileRequest, 'config' | 'stack' | 'validating' | 'expressions' | 'plugins'>> {
  files?: Record<string, string>;
  /** Outputs are known, as during an apply. */
  applied?: boolean;
}

const placeOf = ({ span }: { span?: Diagnostic['span'] }) => (span ? formatSpan(span) : 'nowhere');

/** `yaml` starts on line 1 with the newline that opens its template string. */
export async function run(yaml: string, { files: more, applied = false, ...request }: Options = {}) {
  const dir = tempFolder({ 'drystone.yaml': `name: shop${yaml}`, ...more });
  const files = projectFiles(dir);
  const read = readProgram(files, 'drystone.yaml');
  const providers = {
    cloud: async () => ({ default: cloud }),
    local: () => import('../../stdlib/providers/local/index.js'),
    random: () => import('../../stdlib/providers/random/index.js'),
  };
  const modules = { Shared: { file: `${dir}/std/shared.yaml` } };
  const plugins = createPluginLoader({ dir, builtIn: { providers, modules }, api: { drystone: async () => api } });
  const defaults = { config: {}, stack: 'dev', validating: false };
  const compiled = await compileProgram({ program: read.value, files, plugins, ...defaults, ...request });

  const walk = async (known = applied) => {
    const inputs: Record<string, Mapping> = {};
    const visit = async (node: ResourceNode | LookupNode, { values }: Visit) => {
      const { value, diagnostics } = await node.inputs(values);
      inputs[node.id] = value;
      const late = (text: string) => (known ? text : UNKNOWN);
      const outputs = { id: late(`id-${node.id}`), arn: late(`arn-${node.id}`), result: late('token') };
      return { value: { ...value, ...(node.kind === 'lookup' ? { names: ['a', 'b'] } : outputs) }, diagnostics };
    };
    const walked = await walkGraph(compiled.graph, {
      provider: (node, { values }) => node.config(values),
      resource: visit,
      lookup: visit,
    });
    const all = [...read.diagnostics, ...compiled.diagnostics, ...walked.diagnostics];
    const diagnostics = [...new Map(all.map((one) => [`${one.code} ${one.message} ${placeOf(one)}`, one])).values()];
    const resources = [...walked.nodes.values()].filter((node) => node.kind === 'resource');
    const shown = (id: string) => display(walked.values.get(id) ?? null);
    return {
      compiled,
      diagnostics,
      /** Such as `unknown-name drystone.yaml:4`, with the related places after it. */
      found: diagnostics.map((one) => [one.code, ...[one, ...(one.related ?? [])].map(placeOf)].join(' ')).sort(),
      addresses: resources.map(({ id }) => id),
      inputs: (id: string) => display(inputs[id] ?? null),
      node: (id: string) => walked.nodes.get(id) as ResourceNode,
      needs: (id: string) => walked.upstream.get(id)?.toSorted(),
      outputs: Object.fromEntries([...compiled.graph.outputs].map(([name, id]) => [name, shown(id)])),
      shown,
    };
  };
  return { ...(await walk()), walk };
}

export const LATER = '[known after apply]';
