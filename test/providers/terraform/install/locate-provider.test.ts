import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { locateProvider, type LocateRequest } from '../../../../src/providers/terraform/install/locate-provider.js';
import { updateLock } from '../../../../src/providers/terraform/install/lock-file.js';
import { PLATFORM } from '../../../../src/providers/terraform/install/provider-source.js';
import { readFiles, tempFolder, writeFiles } from '../../../support/folder.js';
import { expiredKey, newKey, sha256, startRegistry, zipOf, type ZipEntry } from '../../../support/provider-registry.js';

const PROGRAM = 'terraform-provider-pets';

async function setUp() {
  const registry = await startRegistry();
  const dir = tempFolder();
  const ask = (more: Partial<LocateRequest> = {}) =>
    locateProvider({ source: 'acme/pets', dir, ...more, env: { ...registry.env, ...more.env } });
  return {
    ...registry,
    dir,
    cache: join(registry.env.XDG_CACHE_HOME, 'drystone'),
    lock: () => JSON.parse(readFileSync(join(dir, 'drystone.lock'), 'utf8')),
    written: () => Object.keys({ ...readFiles(dir), ...readFiles(registry.env.XDG_CACHE_HOME) }),
    found: async (more?: Partial<LocateRequest>) => {
      const answer = await ask(more);
      if (!answer.ok) throw new Error(answer.problems[0]?.message);
      return answer.value;
    },
    refused: async (more?: Partial<LocateRequest>) => {
      const answer = await ask(more);
      return answer.ok ? 'accepted' : answer.problems.map((one) => `${one.code}: ${one.message}. ${one.hint}`).join();
    },
  };
}

describe('from a registry', () => {
  test('the newest version that fits and runs here is installed, and locked for all platforms', async () => {
    const { publish, found, lock } = await setUp();
    const { bytes } = await publish('acme/pets', '1.10.0');
    for (const version of ['1.2.0', '2.0.0', '1.13.0-beta']) await publish('acme/pets', version);
    (await publish('acme/pets', '1.11.0')).listed.platforms = [{ os: 'aix', arch: 'ppc64' }];
    (await publish('acme/pets', '1.12.0')).listed.protocols = ['4.0'];
    const told: string[] = [];
    const { binary } = await found({ source: 'Acme/Pets', constraint: '~> 1.0', progress: (text) => told.push(text) });
    expect(readFileSync(binary, 'utf8')).toBe('program 1.10.0');
    expect(statSync(binary).mode & 0o100).toBe(0o100);
    const archives = { aix_ppc64: sha256('1.10.0'), [PLATFORM]: sha256(bytes) };
    expect(JSON.stringify(lock())).toBe(
      JSON.stringify({ format: 1, providers: { 'acme/pets': { version: '1.10.0', archives } } }),
    );
    expect([told[0], told.at(-1)]).toEqual([
      expect.stringContaining('Downloading acme/pets 1.10.0'),
      'Installed acme/pets 1.10.0.',
    ]);
  });

  test('the lock holds, with no network, until an upgrade or a constraint that it does not fit', async () => {
    const { publish, found, requests, lock } = await setUp();
    await publish('acme/pets', '1.0.0');
    const first = await found();
    await publish('acme/pets', '1.1.0');
    requests.length = 0;
    expect(await found()).toEqual(first);
    expect(requests).toEqual([]);
    expect((await found({ env: { XDG_CACHE_HOME: tempFolder() } })).version).toBe('1.0.0');
    expect((await found({ upgrade: true })).version).toBe('1.1.0');
    expect(await found({ constraint: '< 1.1' })).toEqual(first);
    expect(lock().providers['acme/pets'].version).toBe('1.0.0');
  });

  test('projects share the cache, also when they install at once, and a damaged copy is replaced', async () => {
    const { publish, found, requests, cache } = await setUp();
    const { archive } = await publish('acme/pets', '1.0.0');
    const all = await Promise.all([1, 2, 3, 4].map(() => found({ dir: tempFolder() })));
    expect(new Set(all.map(({ binary }) => binary)).size).toBe(1);
    expect(readdirSync(join(cache, 'downloads'))).toEqual([]);
    requests.length = 0;
    const { binary } = await found();
    expect(requests.map(({ path }) => path)).not.toContain(archive);
    writeFileSync(binary, 'prog');
    expect(readFileSync((await found()).binary, 'utf8')).toBe('program 1.0.0');
  });

  test('providers that are installed side by side are all locked, in order', async () => {
    const { publish, found, lock } = await setUp();
    const sources = ['z/last', 'a/first', 'm/middle'];
    for (const source of sources) await publish(source, '1.0.0');
    await Promise.all(sources.map((source) => found({ source })));
    expect(Object.keys(lock().providers)).toEqual(sources.toSorted());
  });

  test('a download that breaks off or is stopped leaves nothing, and what a killed run left is cleared', async () => {
    const { publish, found, refused, routes, written, cache } = await setUp();
    const { archive, bytes } = await publish('acme/pets', '1.0.0');
    const half = (then: (response: ServerResponse) => void) => (response: ServerResponse) =>
      response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, 50), () => then(response));
    routes.set(
      archive,
      half((response) => response.destroy()),
    );
    expect(await refused()).toMatch(/^registry-error: .* could not be fetched/);
    routes.set(
      archive,
      half(() => {}),
    );
    const stop = new AbortController();
    expect(await refused({ signal: stop.signal, progress: () => stop.abort() })).toMatch(/^interrupted/);
    expect(written()).toEqual([]);

    const left = join(cache, 'downloads', 'part-old');
    mkdirSync(left);
    utimesSync(left, 1, 1);
    routes.set(archive, bytes);
    await found();
    expect(existsSync(left)).toBe(false);
  });

  test('what was not signed by the publisher is refused', async () => {
    const { publish, refused, routes, written } = await setUp();
    const other = zipOf([PROGRAM, 'other']);
    routes.set((await publish('acme/pets', '1.0.0')).archive, other);
    expect(await refused()).toMatch(/^checksum-mismatch: the download of acme\/pets 1.0.0/);
    const second = await publish('acme/pets', '2.0.0');
    routes.set(second.archive, other);
    second.answer.shasum = sha256(other);
    expect(await refused()).toMatch(/^checksum-mismatch: .*zip does not have the checksum that its publisher signed/);
    routes.set(second.sums, Buffer.from(`${sha256(other)}  ${second.answer.filename}\n`));
    expect(await refused()).toMatch(/^checksum-mismatch: .* not signed by its publisher's key/);
    await publish('acme/pets', '3.0.0', undefined, newKey());
    expect(await refused()).toMatch(/not signed by its publisher's key/);
    const old = await publish('acme/pets', '0.1.0');
    Object.assign((await publish('acme/pets', '4.0.0')).answer, old.answer);
    expect(await refused()).toMatch(/^checksum-mismatch/);
    expect(written()).toEqual([]);
  });

  test('a provider with no key has to be allowed by name', async () => {
    const { publish, refused } = await setUp();
    (await publish('acme/pets', '1.0.0')).answer.signing_keys.gpg_public_keys = [];
    expect(await refused({ env: { DRYSTONE_UNSIGNED_PROVIDERS: 'acme/other' } })).toContain(
      'DRYSTONE_UNSIGNED_PROVIDERS=acme/pets',
    );
    expect(await refused({ env: { DRYSTONE_UNSIGNED_PROVIDERS: 'acme/other, acme/pets' } })).toBe('accepted');
  });

  test('a provider with no key needs no permission once its archive is locked', async () => {
    const { publish, found, refused, routes, lock, cache } = await setUp();
    const { answer, sums } = await publish('acme/pets', '1.0.0');
    answer.signing_keys.gpg_public_keys = [];
    await found({ env: { DRYSTONE_UNSIGNED_PROVIDERS: 'acme/pets' } });
    const before = lock();
    rmSync(cache, { recursive: true });
    routes.set(sums, Buffer.from(`${routes.get(sums)}${sha256('added')}  ${PROGRAM}_1.0.0_plan9_arm.zip\n`));
    expect(await refused()).toBe('accepted');
    expect(lock()).toEqual(before);

    rmSync(cache, { recursive: true });
    (await publish('acme/pets', '1.0.0', zipOf([PROGRAM, 'other']))).answer.signing_keys.gpg_public_keys = [];
    expect(await refused()).toMatch(/^checksum-mismatch/);
  });

  test('an expired key gives a warning, and a key that cannot be used gives the reason', async () => {
    const { publish, found, refused } = await setUp();
    const key = expiredKey();
    const { answer } = await publish('acme/pets', '1.0.0', undefined, key);
    answer.signing_keys.gpg_public_keys = [{ ascii_armor: 'no key' }];
    expect(await refused()).toMatch(/signature of acme\/pets cannot be checked: Misformed armored text/);
    answer.signing_keys.gpg_public_keys = [{ ascii_armor: (await key).staleCopy }];
    const told: string[] = [];
    await found({ progress: (text) => told.push(text) });
    expect(told[0]).toMatch(/^Warning: .*key has expired/);
  });

  test('a busy registry and a broken download are tried again', async () => {
    const { publish, found, routes } = await setUp();
    const { archive, bytes } = await publish('acme/pets', '1.0.0');
    const failFirst = (path: string, ...faults: ((response: ServerResponse) => void)[]) => {
      const answer = routes.get(path);
      routes.set(path, (response: ServerResponse) => {
        faults.shift()!(response);
        if (faults.length === 0) routes.set(path, answer);
      });
    };
    failFirst('/v1/acme/pets/versions', (response) => response.writeHead(429, { 'retry-after': 1 }).end());
    failFirst(
      archive,
      (response) => response.writeHead(502).end(),
      (response) =>
        response.writeHead(200, { 'content-length': bytes.length }).write('wrong start', () => response.destroy()),
    );
    expect(readFileSync((await found()).binary, 'utf8')).toBe('program 1.0.0');
  });

  test.each([
    [503, 3],
    [403, 1],
  ])('a lasting status %i is reported after %i tries', async (status, tries) => {
    const { refused, routes, requests } = await setUp();
    routes.set('/.well-known/terraform.json', (response: ServerResponse) => response.writeHead(status).end());
    expect(await refused()).toContain(`answered with status ${status}`);
    expect(requests).toHaveLength(tries);
  });

  test('the token also goes to the API host that the registry names, and not to the download host', async () => {
    const { found, routes } = await setUp();
    const [api, files] = [await startRegistry(), await startRegistry()];
    routes.set('/.well-known/terraform.json', { 'providers.v1': `${api.url}/v1/` });
    const { answer, bytes } = await api.publish('acme/pets', '1.0.0');
    answer.download_url = `${files.url}/file`;
    files.routes.set('/file', bytes);
    await found({ env: { TF_TOKEN_127_0_0_1: 'dummy' } });
    expect(new Set(api.requests.map(({ authorization }) => authorization))).toEqual(new Set(['Bearer dummy']));
    expect(files.requests).toEqual([{ path: '/file', authorization: undefined }]);
  });

  test('a download goes to the proxy in HTTPS_PROXY, whose refusal is shown', async () => {
    const { publish, refused } = await setUp();
    const tunnels: unknown[] = [];
    const proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url);
      socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    (await publish('acme/pets', '1.0.0')).answer.download_url = 'https://files.invalid/pets.zip';
    const env = { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
    expect(await refused({ env })).toMatch(/pets.zip could not be fetched: .*407/);
    expect(tunnels).toEqual(['files.invalid:443']);
  });

  test('a release that has changed since it was locked is refused, however well signed', async () => {
    const { publish, found, refused, lock, cache } = await setUp();
    await publish('acme/pets', '1.0.0');
    await found();
    const before = lock();
    await publish('acme/pets', '1.0.0', zipOf([PROGRAM, 'other']));
    rmSync(cache, { recursive: true });
    for (const upgrade of [false, true])
      expect(await refused({ upgrade })).toMatch(/^checksum-mismatch: .*drystone.lock records/);
    expect(lock()).toEqual(before);
  });

  test.each<[ZipEntry, string]>([
    [['../outside', 'x'], 'would land outside its folder'],
    [['a\\..\\..\\outside', 'x'], 'would land outside its folder'],
    [['link', 'LICENSE', 0o120777], 'is a link'],
    [[PROGRAM, 'again'], 'one name twice'],
  ])('an archive with %j is refused', async (entry, cause) => {
    const { publish, refused, written } = await setUp();
    await publish('acme/pets', '1.0.0', zipOf([PROGRAM, 'program'], entry));
    expect(await refused()).toContain(cause);
    expect(written()).toEqual([]);
  });

  test('an archive with an absolute path, without the program, or that is none is refused', async () => {
    const { publish, refused, written, dir } = await setUp();
    await publish('acme/pets', '1.0.0', zipOf([join(dir, 'outside'), 'x']));
    expect(await refused()).toContain('would land outside its folder');
    await publish('acme/pets', '2.0.0', zipOf(['docs/', ''], ['docs/README', 'x']));
    expect(await refused()).toContain('holds no program');
    await publish('acme/pets', '3.0.0', Buffer.from('text'));
    expect(await refused()).toContain('was refused');
    expect(written()).toEqual([]);
  });

  test('redirects are followed, and the token goes to the registry alone', async () => {
    const { publish, found, refused, routes, requests } = await setUp();
    const { archive, bytes } = await publish('acme/pets', '1.0.0');
    const files = await startRegistry();
    files.routes.set('/file', bytes);
    const redirect = (location: string) => (response: ServerResponse) => response.writeHead(302, { location }).end();
    routes.set(archive, redirect(archive));
    expect(await refused()).toContain('redirects without end');
    routes.set(archive, redirect(`${files.url.replace('http', 'ftp')}/file?key=hidden`));
    expect(await refused()).toMatch(/\/file is not a secure address/);
    routes.set(archive, redirect(`${files.url}/file`));
    await found({ env: { TF_TOKEN_127_0_0_1: 'dummy' } });
    expect(requests.at(-1)?.authorization).toBe('Bearer dummy');
    expect(files.requests).toEqual([{ path: '/file', authorization: undefined }]);
  });

  test('mistakes and odd answers are explained', async () => {
    const { publish, refused, routes } = await setUp();
    await publish('acme/pets', '1.0.0');
    expect(await refused({ source: 'acme/pest' })).toContain('Check the spelling');
    expect(await refused({ source: '../pets' })).toContain('is not the name of a Terraform provider');
    expect(await refused({ constraint: '2' })).toContain('The newest there: 1.0.0.');
    expect(await refused({ env: { XDG_CACHE_HOME: join(tempFolder({ file: '' }), 'file') } })).toContain(
      'XDG_CACHE_HOME',
    );
    routes.set('/v1/acme/pets/versions', (response: ServerResponse) => response.writeHead(401).end());
    expect(await refused()).toContain('TF_TOKEN_');
    routes.set('/.well-known/terraform.json', Buffer.from('<html>'));
    expect(await refused()).toContain('did not answer as a provider registry does');
  });

  test('offline, it says what to run', async () => {
    const { refused, requests } = await setUp();
    expect(await refused({ env: { DRYSTONE_OFFLINE: '1' } })).toContain('run: drystone provider add acme/pets');
    expect(requests).toEqual([]);
  });

  test.each([
    ['{"format": 1, "prov', 'not valid JSON'],
    ['<<<<<<< HEAD\n{}', 'merge conflict'],
    ['{"format": 4}', 'newer Drystone'],
    ['[]', 'lacks "format"'],
    ['{"format": 1, "providers": {"a/b": {"version": "../1"}}}', 'no valid version'],
    ['{"format": 1, "providers": {"a/b": {"version": "1.0.0"}}}', 'checksums of a/b'],
    ['{"format": 2, "providers": {"a/b": {"version": "1.0.0", "hosts": {"c": {"archives": 1}}}}}', 'checksums of a/b'],
  ])('the lock file %j is refused and kept', async (text, cause) => {
    const { refused, dir } = await setUp();
    writeFiles(dir, { 'drystone.lock': text });
    expect(await refused()).toMatch(new RegExp(`^bad-lock-file: .*${cause}`));
    expect(readFiles(dir)).toEqual({ 'drystone.lock': text });
  });
});

describe('from a mirror', () => {
  const packed = (version: string) => `registry.opentofu.org/acme/pets/${PROGRAM}_${version}_${PLATFORM}.zip`;
  const unpacked = (version: string) => `registry.terraform.io/acme/pets/${version}/${PLATFORM}/${PROGRAM}_v${version}`;

  test('both layouts are read, and nothing else is asked', async () => {
    const { publish, found, refused, requests, dir } = await setUp();
    await publish('acme/pets', '3.0.0');
    const mirror = tempFolder({ [packed('1.0.0')]: zipOf([PROGRAM, 'packed']), [unpacked('2.0.0')]: 'unpacked' });
    const env = { DRYSTONE_PROVIDER_MIRROR: mirror };
    expect((await found({ env })).binary).toBe(join(mirror, unpacked('2.0.0')));
    expect(readFileSync((await found({ env, constraint: '1.0.0' })).binary, 'utf8')).toBe('packed');
    expect(await refused({ env, constraint: '3.0.0' })).toContain('The newest there: 2.0.0 and 1.0.0');
    expect(await refused({ env: { DRYSTONE_PROVIDER_MIRROR: 'nowhere' } })).toContain('not a folder');
    expect([requests, readFiles(dir)]).toEqual([[], {}]);
  });

  test('an archive must be the one that was locked from the registry', async () => {
    const { publish, found, refused } = await setUp();
    const { bytes } = await publish('acme/pets', '1.0.0');
    const first = await found();
    const mirror = tempFolder({ [packed('1.0.0')]: bytes, [unpacked('2.0.0')]: 'newer' });
    const env = { DRYSTONE_PROVIDER_MIRROR: mirror };
    expect(await found({ env })).toEqual(first);
    writeFiles(mirror, { [packed('1.0.0')]: zipOf([PROGRAM, 'other']) });
    expect(await refused({ env })).toMatch(/^checksum-mismatch/);
  });

  const fromTerraform = (version: string) => packed(version).replace('opentofu.org', 'terraform.io');
  const locking = (dir: string): Partial<LocateRequest> => ({
    onLock: (source, entry) => updateLock(dir, new Map([[source, entry]])),
  });

  test("the other registry's build is locked beside the first, but only on request", async () => {
    const { publish, found, refused, lock, dir } = await setUp();
    await publish('acme/pets', '1.0.0');
    const first = await found();
    const before = lock().providers['acme/pets'];
    const build = zipOf([PROGRAM, 'other build']);
    const mirror = tempFolder({ [fromTerraform('1.0.0')]: build });
    const env = { DRYSTONE_PROVIDER_MIRROR: mirror };
    expect(await refused({ env })).toMatch(/is a build from registry.terraform.io.*drystone provider add acme\/pets/);

    await found({ env, ...locking(dir) });
    const hosts = { 'registry.terraform.io': { archives: { [PLATFORM]: sha256(build) } } };
    expect(lock()).toEqual({ format: 2, providers: { 'acme/pets': { ...before, hosts } } });
    expect(readFileSync((await found({ env })).binary, 'utf8')).toBe('other build');
    expect(await found()).toEqual(first);
    await found({ env: { XDG_CACHE_HOME: tempFolder() } });
    expect(lock().providers['acme/pets'].hosts).toEqual(hosts);

    writeFiles(mirror, { [fromTerraform('1.0.0')]: zipOf([PROGRAM, 'changed']) });
    expect(await refused({ env, ...locking(dir) })).toContain('does not have the checksum that drystone.lock records');
  });

  test("a lock file of format 1 that was made from the other registry's build works and stays as it is", async () => {
    const { found, refused, lock, dir } = await setUp();
    const build = zipOf([PROGRAM, 'other build']);
    const old = {
      format: 1,
      providers: { 'acme/pets': { version: '1.0.0', archives: { [PLATFORM]: sha256(build) } } },
    };
    writeFiles(dir, { 'drystone.lock': JSON.stringify(old) });
    const mirror = tempFolder({ [fromTerraform('1.0.0')]: build });
    const env = { DRYSTONE_PROVIDER_MIRROR: mirror };
    await found({ env });
    await found({ env, ...locking(dir) });
    expect(lock()).toEqual(old);
    writeFiles(mirror, { [fromTerraform('1.0.0')]: zipOf([PROGRAM, 'changed']) });
    expect(await refused({ env })).toMatch(/^checksum-mismatch/);
  });

  test('a locked program is read once, and again when it changes', async () => {
    const { found, refused, dir, cache } = await setUp();
    const mirror = tempFolder({ [unpacked('1.0.0')]: 'program' });
    const env = { DRYSTONE_PROVIDER_MIRROR: mirror };
    await found({ env, ...locking(dir) });
    const note = join(cache, 'checksums', readdirSync(join(cache, 'checksums'))[0]!);
    utimesSync(note, 1, 1);
    await found({ env });
    expect(statSync(note).mtimeMs).toBe(1000);
    writeFiles(mirror, { [unpacked('1.0.0')]: 'another program' });
    expect(await refused({ env })).toMatch(/^checksum-mismatch/);
    writeFiles(mirror, { [packed('1.0.0')]: zipOf([PROGRAM, 'another program']) });
    expect(await refused({ env })).toMatch(/^checksum-mismatch/);
  });
});
