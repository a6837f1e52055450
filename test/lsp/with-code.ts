export const plugin = (first: string, input = 'size') => `import { defineComponent } from 'drystone';
import { writeFileSync, writeSync } from 'node:fs';
${first}
export default defineComponent({ inputs: { ${input}: 'number' }, build: () => ({}) });`;
export const WITH_CODE = `name: shop
resources:
  own: { type: ./own.js, properties: { sise: 1 } }
  zip: { type: core:Value, properties: { input: "\${$fileSha256($archive('code'))}", trigers: 1 } }
`;
