// Bundles the web console from its source. Every file in assets has a hash in its name, and a gzipped copy beside it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'rolldown';
import { copyLicences } from './bundle.js';

export const CONSOLE_SOURCE = join('src', 'console');

/** Gathers imported style sheets into one, with those of packages first, so that the console's own rules win. */
function styleSheet() {
  const ids = [];
  return {
    name: 'style-sheet',
    load: {
      filter: { id: /\.css$/ },
      handler(id) {
        ids.push(id);
        return { code: '', moduleType: 'js' };
      },
    },
    generateBundle() {
      const rank = (id) => `${id.includes('node_modules') ? 0 : 1}${id}`;
      const sheets = ids.sort((a, b) => (rank(a) < rank(b) ? -1 : 1)).map((id) => readFileSync(id, 'utf8'));
      this.emitFile({ type: 'asset', name: 'styles.css', source: sheets.join('\n').replace(/^\s+/gm, '') });
      this.emitFile({ type: 'asset', name: 'logo.svg', source: readFileSync(join(CONSOLE_SOURCE, 'logo.svg')) });
    },
  };
}

export async function bundleConsole(dir) {
  const { output } = await build({
    input: join(CONSOLE_SOURCE, 'main.tsx'),
    platform: 'browser',
    plugins: [styleSheet()],
    transform: { define: { 'process.env.NODE_ENV': '"production"' } },
    checks: { moduleLevelDirective: false, pluginTimings: false },
    output: {
      dir,
      minify: true,
      entryFileNames: 'assets/[name]-[hash].js',
      chunkFileNames: 'assets/[name]-[hash].js',
      assetFileNames: 'assets/[name]-[hash][extname]',
    },
  });
  const files = Object.fromEntries(output.map(({ name, fileName }) => [name, `/${fileName}`]));
  const preloads = output
    .find(({ isEntry }) => isEntry)
    .imports.map((file) => `<link rel="modulepreload" href="/${file}" />`);
  const page = readFileSync(join(CONSOLE_SOURCE, 'index.html'), 'utf8')
    .replace(/\{\{(main|styles\.css|logo\.svg)\}\}/g, (_, name) => files[name])
    .replace('</head>', `${preloads.join('')}</head>`);
  writeFileSync(join(dir, 'index.html'), page);
  for (const name of readdirSync(join(dir, 'assets'))) {
    const path = join(dir, 'assets', name);
    writeFileSync(`${path}.gz`, gzipSync(readFileSync(path)));
  }
  copyLicences(
    output.filter(({ type }) => type === 'chunk'),
    dir,
  );
}
