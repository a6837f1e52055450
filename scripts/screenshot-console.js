// Makes docs/images/console.png from `drystone server --demo` in Chromium. Run `npm run build` first.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { createJiti } from 'jiti';

const { launchChromium } = await createJiti(import.meta.url).import('../test/support/chromium.ts');

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

async function linkOf(demo) {
  for await (const line of createInterface(demo.stdout)) if (line.includes('/demo#')) return line.trim();
  throw new Error('The demo did not start.');
}

const browser = await launchChromium();
const demo = spawn(process.execPath, [inRepository('bin/drystone.js'), 'server', '--demo'], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 840 }, colorScheme: 'light' });
  await page.goto(await linkOf(demo));
  await page.getByRole('button', { name: /^requester /i }).click();
  await page.getByRole('link', { name: 'shop / prod', exact: true }).first().click();
  await page.getByRole('link', { name: 'Settings', exact: true }).click();
  await page.getByLabel('Free shipping above', { exact: true }).fill('40');
  await page.getByLabel('Reason').fill('The spring offer');
  await page.getByText('Up to date', { exact: true }).waitFor();
  await page.evaluate('document.querySelector(".demo-bar").remove(); document.activeElement.blur(); scrollTo(0, 0)');
  await page.screenshot({ path: inRepository('docs/images/console.png'), animations: 'disabled' });
} finally {
  demo.kill('SIGINT');
  await browser.close();
}
