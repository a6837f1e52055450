import { didYouMean, listWords } from '../../core/spelling.js';
import { fieldOf, keysOf } from '../../core/value.js';
import { renderOutputs } from '../../ui/render-lists.js';
import { CommandError } from '../command-error.js';
import { USUAL_STACK_NAME } from '../command-words.js';
import { withStack, type Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';
import { singleValue } from '../single-value.js';

export function output(context: Context): Promise<Outcome> {
  const [name] = context.args;
  return withStack(context, async (stack) => {
    const outputs = await stack.outputs({ showSecrets: context.flags.showSecrets });
    if (name === undefined) return proseOutcome(outputs, renderOutputs(outputs));
    const value = fieldOf(outputs, name);
    if (value !== undefined) return singleValue(context, value);

    const names = keysOf(outputs);
    const known = names.length > 0 ? `It has ${listWords(names)}.` : 'Outputs appear after: drystone up';
    const message = `the stack ${stack.name} has no output ${JSON.stringify(name)}`;
    const asStack = USUAL_STACK_NAME.test(name)
      ? `To choose a stack, write: drystone output --stack ${name}`
      : undefined;
    throw new CommandError('unknown-name', message, asStack ?? didYouMean(name, names) ?? known);
  });
}
