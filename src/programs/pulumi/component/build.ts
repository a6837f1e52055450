/** A provider's component is one more program: its first call asks for its inputs, and it exports its outputs. */
import { error } from '../../../core/diagnostic.js';
import type { Evaluated, GraphNode, NodeValues } from '../../../core/graph.js';
import {
  containsUnknown,
  isMapping,
  keysOf,
  mappingOf,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../../core/value.js';
import type { ComponentUse } from '../../../evaluator/index.js';
import { nameOfAddress } from '../../../pulumi/resource-name.js';
import { programEnvironment } from '../process/environment.js';
import type { Setting } from '../project.js';
import { Runs } from '../runs.js';
import { Walk } from '../walk.js';
import { Scope, type Given } from './scope.js';

function settingOf(use: ComponentUse, token: string): Setting {
  const { request, host, address, span, type, instance } = use;
  const { files, stack, program } = request;
  const outputNames = keysOf(instance.provider?.resourceSchema(type)?.outputs ?? {});
  const outputsAs = (value: Value): Mapping => mappingOf(outputNames.map((one) => [one, value]));
  return {
    // It has no files of its own. Its nulls are sent as for Python and Go.
    project: {
      name: program.name,
      runtime: 'go',
      options: {},
      root: files.dir,
      dir: files.dir,
      entry: files.dir,
      span,
    },
    request: { ...request, program: { ...program, outputs: new Map() } },
    host,
    async construct(given, monitor, signal) {
      const { inputs, config } = given as Given;
      // As in Pulumi, it declares nothing until its provider's settings are known.
      if (containsUnknown(config)) return { ok: true, value: { outputs: outputsAs(UNKNOWN) } };
      const env = programEnvironment({ ...host.env, ...(await host.variables()) });
      const context = { name: instance.name, project: program.name, stack, files, env, signal };
      const name = nameOfAddress(address, token);
      const built = await instance.provider?.construct?.({ type, name, inputs, config, monitor, context });
      if (!built) throw new Error(`${type} is no component`);
      if (!built.ok)
        return {
          ok: false,
          problems: built.problems.map((problem) => ({ ...problem, code: 'program-failed', path: undefined, span })),
        };
      return { ok: true, value: { outputs: { ...outputsAs(null), ...built.value } } };
    },
  };
}

export async function buildComponent(use: ComponentUse, values: NodeValues): Promise<Evaluated<readonly GraphNode[]>> {
  const inputs = values.get(use.inputs);
  if (!isMapping(inputs)) {
    // A mistake in its inputs has been reported, and the walk then drops this one.
    const problem = error('not-known-yet', `the inputs of ${use.address} must be known when planning`, {
      span: use.span,
    });
    const evaluate = async (): Promise<Evaluated<Value>> => ({ value: UNKNOWN, diagnostics: [problem] });
    return { value: [{ kind: 'value', id: use.outputs, dependsOn: [use.inputs], evaluate }], diagnostics: [] };
  }
  const token = use.instance.provider?.resourceSchema(use.type)?.kind ?? use.type;
  const scope = new Scope(use, token);
  const config = {
    variables: { PULUMI_CONFIG: '{}', PULUMI_CONFIG_SECRET_KEYS: '[]' },
    partial: containsUnknown(inputs),
  };
  const walk = new Walk(new Runs(settingOf(use, token)), use.catalog, config, scope.inside(values));
  return scope.outside(await walk.expand());
}
