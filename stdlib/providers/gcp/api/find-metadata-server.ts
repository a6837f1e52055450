export interface MetadataServer {
  readonly project: string;
  readonly token: () => Promise<{ access_token: string; expiry_date: number }>;
}

const FLAVOR = 'metadata-flavor';

/** The server that gives a machine in Google Cloud its identity. Undefined anywhere else. */
export async function findMetadataServer(
  env: Readonly<Record<string, string | undefined>>,
): Promise<MetadataServer | undefined> {
  // These describe the machine, so what the process was told holds unless this run was told otherwise.
  const machine = (name: string): string | undefined => env[name] || process.env[name];
  if (machine('METADATA_SERVER_DETECTION')?.toLowerCase() === 'none') return undefined;
  const host = (machine('GCE_METADATA_HOST') ?? machine('GCE_METADATA_IP') ?? '169.254.169.254').replace(
    /^http:\/\//,
    '',
  );

  const ask = async (path: string, timeout: number): Promise<string> => {
    const reply = await fetch(`http://${host}/computeMetadata/v1/${path}`, {
      headers: { [FLAVOR]: 'Google' },
      redirect: 'error',
      signal: AbortSignal.timeout(timeout),
    });
    // Other clouds answer at the same address.
    if (!reply.ok || reply.headers.get(FLAVOR) !== 'Google') throw new Error(`HTTP status ${reply.status}`);
    return reply.text();
  };

  const project = await ask('project/project-id', 3000).catch(() => undefined);
  if (project === undefined) return undefined;
  return {
    project,
    async token() {
      const text = await ask('instance/service-accounts/default/token', 30_000);
      const { access_token, expires_in } = JSON.parse(text) as { access_token: string; expires_in: number };
      return { access_token, expiry_date: Date.now() + expires_in * 1000 };
    },
  };
}
