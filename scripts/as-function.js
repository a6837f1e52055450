import { Visitor } from 'rolldown/utils';

/** A plugin for the bundler. It gives each file the form that src/cli/load-joined.ts runs. */
export const asFunction = {
  name: 'as-function',
  renderChunk(code) {
    const edits = [];
    new Visitor({
      ImportExpression: ({ start }) => edits.push({ start, end: start + 'import'.length, text: '__importModule' }),
      // On Node 20, each object from `{ ...a, b }` gets a hidden class of its own, which slows all code that reads it.
      ObjectExpression({ start, properties }) {
        if (properties.length < 2 || properties[0].type !== 'SpreadElement') return;
        edits.push({ start, end: start + 1, text: '{ __proto__: Object.prototype,' });
      },
    }).visit(this.parse(code));
    for (const { start, end, text } of edits.sort((a, b) => b.start - a.start)) {
      code = code.slice(0, start) + text + code.slice(end);
    }
    // Node decodes plain ASCII several times faster.
    code = code.replaceAll(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
    return `(function (module, exports, require, __urlOf, __importModule) {'use strict';${code}\n})`;
  },
};
