// Makes docs/images/plan.svg from a real `drystone up` in tmux, in a sandbox stack. Run `npm run build` first.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createJiti } from 'jiti';

const { openTerminal } = await createJiti(import.meta.url).import('../test/support/tmux.ts');

const program = ({ tables, team, cartKey, days }) => `name: shop
providers:
  aws:
    config: { region: eu-west-1 }
resources:
  tables:
    type: aws:dynamodb:Table
    forEach: [${tables}]
    properties:
      partitionKey: { name: id, type: string }
  carts:
    type: aws:dynamodb:Table
    properties:
      partitionKey: { name: ${cartKey}, type: string }
  receipts:
    type: aws:s3:Bucket
    properties:
      tags: { team: ${team} }
  settings:
    type: local:File
    properties:
      path: settings.ini
      content: |
        currency = EUR
        return-days = ${days}
`;
const BEFORE = program({ tables: 'orders', team: 'sales', cartKey: 'id', days: 14 });
const AFTER = program({ tables: 'orders, invoices, refunds', team: 'finance', cartKey: 'cartId', days: 30 });

async function capture() {
  const dir = mkdtempSync(join(tmpdir(), 'drystone-picture-'));
  mkdirSync(join(dir, 'stacks'));
  writeFileSync(join(dir, 'stacks/dev.yaml'), 'sandbox: true\n');
  writeFileSync(join(dir, 'drystone.yaml'), BEFORE);
  const terminal = await openTerminal(dir, { HOME: dir, XDG_CONFIG_HOME: dir });
  try {
    if ((await terminal.start('drystone up --yes')()) !== 0) throw new Error(terminal.everything());
    writeFileSync(join(dir, 'drystone.yaml'), AFTER);
    const ended = terminal.start('drystone up');
    await terminal.waitFor('Esc cancel');
    const screen = terminal.screen('-e');
    terminal.press('Escape');
    await ended();
    return screen;
  } finally {
    terminal.close();
    rmSync(dir, { recursive: true, force: true });
  }
}

const CELL = { width: 9, height: 20 };
const MARGIN = 20;
const COLOURS = { 31: '#ff7b72', 32: '#7ee787', 33: '#e3b341', text: '#e6edf3', faint: '#8b949e' };

/** Splits a capture into runs of text with one style. tmux carries a style over from one row to the next. */
function runsOf(screen) {
  const runs = [];
  let look = {};
  for (const [row, line] of screen.trimEnd().split('\n').entries()) {
    let column = 0;
    // oxlint-disable-next-line no-control-regex
    for (const [text, codes] of line.matchAll(/\u001b\[([\d;]*)m|─+|[!-~]+| +|./gu)) {
      for (const code of codes?.split(';').map(Number) ?? []) {
        if (code === 0) look = {};
        else if (code === 1 || code === 2 || code === 22) look = { ...look, bold: code === 1, faint: code === 2 };
        else look = { ...look, colour: COLOURS[code] };
      }
      if (codes !== undefined) continue;
      if (text.trim()) runs.push({ ...look, row, column, text });
      column += text.length;
    }
  }
  return runs;
}

/** Each word gets its own position and length, so that the columns line up in any font. */
function shapeOf({ row, column, text, colour, bold, faint }) {
  const [x, y, width] = [MARGIN + column * CELL.width, MARGIN + row * CELL.height, text.length * CELL.width];
  const fill = colour ?? (faint ? COLOURS.faint : COLOURS.text);
  if (text.startsWith('─')) return `<rect x="${x}" y="${y + 10}" width="${width}" height="1" fill="#3d444d"/>`;
  const escaped = text.replace(/[&<>]/g, (found) => `&#${found.charCodeAt(0)};`);
  const weight = bold ? ' font-weight="bold"' : '';
  return `<text x="${x}" y="${y + 15}" textLength="${width}" fill="${fill}"${weight}>${escaped}</text>`;
}

const shapes = runsOf(await capture()).map(shapeOf);
const [width, height] = [80 * CELL.width + 2 * MARGIN, 24 * CELL.height + 2 * MARGIN];
const folder = new URL('../docs/images/', import.meta.url);
mkdirSync(folder, { recursive: true });
writeFileSync(
  new URL('plan.svg', folder),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>drystone up shows a plan and asks for approval</title>
<rect width="${width}" height="${height}" rx="10" fill="#0d1117"/>
<g font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="15">
${shapes.join('\n')}
</g>
</svg>
`,
);
