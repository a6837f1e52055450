import { error, Failure, type Diagnostic } from '../../core/diagnostic.js';
import { didYouMean } from '../../core/spelling.js';
import { containsSecret, containsUnknown, fieldOf } from '../../core/value.js';
import type { CompileRequest } from '../../evaluator/index.js';
import { isLateInput } from '../../plugin/build-component.js';
import { spanOfStack } from '../../plugin/guard-call.js';
import { callSite, outputFrom } from '../../plugin/output.js';
import { copyData } from '../../plugin/plain-data.js';

/** JavaScript itself asks any object for these. */
const PROBES = new Set(['then', 'toJSON']);

/**
 * The `config` that a program gets. A name that is not declared is an error, because `undefined` would switch
 * resources off in silence. Reading a plain value that is not known calls `onUnknown`, and throws.
 */
export function configView(
  { program, config, files }: CompileRequest,
  onUnknown: (name: string) => void,
): Readonly<Record<string, unknown>> {
  const refuse = (code: Diagnostic['code'], message: string, hint: string): never => {
    throw new Failure(error(code, message, { hint, span: spanOfStack(callSite().stack, files.dir) }));
  };

  function read(name: string): unknown {
    const value = fieldOf(config, name) ?? null;
    if (value === null) return undefined;
    if (isLateInput(program.config.get(name)?.declaration)) return outputFrom({ kind: 'input', name });
    if (containsSecret(value)) {
      const hint = `In ${program.file.path}, declare ${name} with "secret: true". It then arrives as an output.`;
      refuse('secret-not-allowed', `config.${name} is given a secret, but it is not declared as one`, hint);
    }
    if (!containsUnknown(value)) return copyData(value);
    onUnknown(name);
    throw new Error(`config.${name} is not known`);
  }

  const declared = {};
  for (const name of program.config.keys())
    Object.defineProperty(declared, name, { enumerable: true, get: () => read(name) });
  return new Proxy(Object.freeze(declared), {
    get(target, name) {
      if (typeof name === 'symbol' || name in target || PROBES.has(name)) return Reflect.get(target, name);
      const hint = didYouMean(name, program.config.keys()) ?? `Declare it under "config" in ${program.file.path}.`;
      return refuse('unknown-field', `config has no field ${JSON.stringify(name)}`, hint);
    },
  });
}
