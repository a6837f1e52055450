import type { Path } from '../core/path.js';
import { CHANGE_SHAPE } from '../evaluator/policies/rule-policy.js';
import { staticScopeOf, withEach, withNames } from '../evaluator/static-scope.js';
import { HANDED_IN_FUNCTIONS, type Shape, type StaticScope } from '../expression/index.js';
import type { ResourceBlock } from '../language/index.js';
import { withTestNames } from '../project/check-tests.js';
import { declarationsOf, type OpenFile } from './declaration-at.js';
import { blocksOf, isComponent } from './project-model.js';
import { nodeAt, textAt } from './tree.js';

const text = (description: string): Shape => ({ type: 'string', description });
const COMPONENT: Shape = {
  description: 'This use of the component.',
  fields: {
    dir: text("The folder of the component's file."),
    name: text('The name that it is used under.'),
    address: text('Its whole address.'),
  },
};

async function shapeOfType(file: OpenFile, type: string | undefined, from: string, isLookup = false): Promise<Shape> {
  const schema = type && (await file.types.meaningsOf(type, from))?.[isLookup ? 'lookups' : 'resources'];
  if (!schema) return {};
  const { description, inputs, outputs } = schema;
  const isProvided = file.types.providers.some(({ types }) => types.has(type));
  if (isProvided) return { title: type, description, fields: { id: 'string', ...inputs, ...outputs } };
  // The outputs of a component in code are only known once it is built.
  return { title: type, description, ...(Object.keys(outputs).length > 0 && { fields: outputs }) };
}

/** The names that an expression sees at one place in a file. */
export async function scopeAt(file: OpenFile, [section = '', name = '', key]: Path): Promise<StaticScope> {
  const { model, path, root } = file;
  const { program } = model;
  const body = model.bodyOf(path);
  const types = new Map<ResourceBlock, { shape: Shape }>();
  for (const block of blocksOf(body)) {
    types.set(block, {
      shape: await shapeOfType(file, block.type?.text, block.file.path, body.lookups.has(block.name)),
    });
  }
  const given = new Map([
    ['stack', text('The name of the stack.')],
    ['project', text('The name of the project.')],
  ]);
  if (isComponent(body)) {
    given.set('inputs', { title: 'inputs', description: "The component's inputs.", fields: body.declarations });
    given.set('component', COMPONENT);
  } else {
    const description = 'The values that may differ from stack to stack.';
    given.set('config', { title: 'config', description, fields: declarationsOf(program.config) });
  }
  const functions = new Map([...HANDED_IN_FUNCTIONS, ...program.functions.keys()].map((one) => [one, () => null]));
  const scope = staticScopeOf(body, types, given, { functions });

  if (section === 'tests') return withTestNames(scope, program);
  if (section === 'policies') {
    const type = textAt(root, [section, name, 'types']) ?? textAt(root, [section, name, 'types', 0]);
    const resource = await shapeOfType(file, type, path);
    return withNames(scope, new Map(Object.entries({ resource, change: CHANGE_SHAPE })));
  }
  const forEach = key !== 'forEach' && nodeAt(root, [section, name, 'forEach']);
  return forEach ? withEach(scope, forEach) : scope;
}
