// A provider registry on loopback, which signs its releases with a key of its own.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { crc32, deflateRawSync } from 'node:zlib';
import { createMessage, generateKey, reformatKey, sign, type PrivateKey } from 'openpgp';
import { onTestFinished } from 'vitest';
import { PLATFORM } from '../../src/providers/terraform/install/provider-source.js';
import { tempFolder } from './folder.js';

export const sha256 = (bytes: Uint8Array | string) => createHash('sha256').update(bytes).digest('hex');
export const newKey = () => generateKey({ userIDs: [{ name: 'Publisher' }], format: 'object' });
const publisher = newKey();

/** A key that its publisher has extended, and the copy from before that, which has expired. */
export async function expiredKey(expired?: PrivateKey) {
  const options = { userIDs: [{ name: 'Publisher' }], date: new Date('2020-01-01'), format: 'object' as const };
  const old = expired ?? (await generateKey({ ...options, keyExpirationTime: 3600 })).privateKey;
  return { ...(await reformatKey({ ...options, privateKey: old })), staleCopy: old.toPublic().armor() };
}

function numbers(sizes: string, ...values: number[]) {
  return Buffer.concat(
    values.map((value, index) => {
      const bytes = Buffer.alloc(Number(sizes[index]));
      bytes.writeUIntLE(value, 0, bytes.length);
      return bytes;
    }),
  );
}

export type ZipEntry = [name: string, content: string | Buffer, mode?: number];

/** Libraries refuse to write the names that the tests need. */
export function zipOf(...entries: ZipEntry[]) {
  const [files, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const [text, content, mode = 0o100644] of entries) {
    const [name, bytes] = [Buffer.from(text), Buffer.from(content)];
    const packed = deflateRawSync(bytes, { level: 1 });
    const header = numbers('222444422', 20, 0, 8, 0x210000, crc32(bytes), packed.length, bytes.length, name.length, 0);
    directory.push(numbers('42', 0x02014b50, 0x0314), header, numbers('22244', 0, 0, 0, mode * 0x10000, offset), name);
    files.push(numbers('4', 0x04034b50), header, name, packed);
    offset += 30 + name.length + packed.length;
  }
  const listing = Buffer.concat(directory);
  const end = numbers('42222442', 0x06054b50, 0, 0, entries.length, entries.length, listing.length, offset, 0);
  return Buffer.concat([...files, listing, end]);
}

export async function startRegistry() {
  const routes = new Map<string, any>([['/.well-known/terraform.json', { 'providers.v1': '/v1/' }]]);
  const requests: { path: string; authorization?: string }[] = [];
  const server = createServer(({ url: path = '', headers: { authorization } }, response: ServerResponse) => {
    requests.push({ path, authorization });
    const answer = routes.get(path);
    if (typeof answer === 'function') answer(response);
    else if (answer === undefined) response.writeHead(404).end();
    else response.end(answer instanceof Uint8Array ? answer : JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function publish(source: string, version: string, archive?: Buffer, signer = publisher) {
    const program = `terraform-provider-${source.split('/')[1]}`;
    const bytes = archive ?? zipOf([`${program}_v${version}`, `program ${version}`]);
    const [filename, folder] = [`${program}_${version}_${PLATFORM}.zip`, `/files/${source}/${version}`];
    const sums = Buffer.from(
      `${sha256(bytes)}  ${filename}\n${sha256(version)}  ${program}_${version}_aix_ppc64.zip\n${sha256('')}  ${program}_${version}_manifest.json\n`,
    );
    const message = await createMessage({ binary: sums });
    const signingKeys = (await signer).privateKey;
    const paths = {
      archive: `${folder}/${filename}`,
      sums: `${folder}/SHA256SUMS`,
      signature: `${folder}/SHA256SUMS.sig`,
    };
    routes.set(paths.archive, bytes).set(paths.sums, sums);
    routes.set(paths.signature, await sign({ message, signingKeys, detached: true, format: 'binary' }));

    const [os, arch] = PLATFORM.split('_');
    const listed = { version, protocols: ['5.0'], platforms: [{ os, arch }] };
    const others = routes.get(`/v1/${source}/versions`)?.versions ?? [];
    routes.set(`/v1/${source}/versions`, { versions: [...others, listed] });
    const answer = {
      filename,
      shasum: sha256(bytes),
      download_url: url + paths.archive,
      shasums_url: paths.sums,
      shasums_signature_url: paths.signature,
      signing_keys: { gpg_public_keys: [{ ascii_armor: (await publisher).publicKey.armor() }] },
    };
    routes.set(`/v1/${source}/${version}/download/${os}/${arch}`, answer);
    return { ...paths, bytes, answer, listed };
  }

  return { url, routes, requests, publish, env: { DRYSTONE_PROVIDER_REGISTRY: url, XDG_CACHE_HOME: tempFolder() } };
}
