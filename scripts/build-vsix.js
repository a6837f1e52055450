// Packs the Visual Studio Code extension, with no network: node scripts/build-vsix.js [FILE]
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { zipSync } from 'fflate';
import { build } from 'rolldown';
import { licencesOf } from './bundle.js';

const inCheckout = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(inCheckout(path), 'utf8'));

const manifest = { ...readJson('editors/vscode/package.json'), version: readJson('package.json').version };
const { name, version, publisher, displayName, description, engines } = manifest;

const { output } = await build({
  input: inCheckout('editors/vscode/extension.mjs'),
  platform: 'node',
  external: ['vscode'],
  write: false,
  output: { format: 'cjs' },
});

const files = {
  '[Content_Types].xml': `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".cjs" ContentType="application/javascript"/>
  <Default Extension=".txt" ContentType="text/plain"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>`,
  'extension.vsixmanifest': `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${name}" Version="${version}" Publisher="${publisher}"/>
    <DisplayName>${displayName}</DisplayName>
    <Description>${description}</Description>
    <Properties><Property Id="Microsoft.VisualStudio.Code.Engine" Value="${engines.vscode}"/></Properties>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/></Assets>
</PackageManifest>`,
  'extension/package.json': JSON.stringify(manifest, undefined, 2),
  'extension/extension.cjs': output[0].code,
};
for (const [owner, text] of licencesOf(output)) files[`extension/LICENSE-${owner}.txt`] = text;

const destination = process.argv[2] ?? inCheckout(`${name}.vsix`);
const entries = Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]);
writeFileSync(destination, zipSync(Object.fromEntries(entries)));
console.log(`Wrote ${destination}. To install it, run: code --install-extension ${destination}`);
