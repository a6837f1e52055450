import { decodeText } from '../../core/text.js';

/** The user's name, or else the application's id, in an access token. Undefined if the token cannot be read. */
export function identityIn(token: string | undefined): string | undefined {
  try {
    const payload = decodeText(Buffer.from(token?.split('.')[1] ?? '', 'base64url')).text;
    const claims = JSON.parse(payload) as Record<string, unknown>;
    const names = [claims.upn, claims.unique_name, claims.appid, claims.azp, claims.oid];
    return names.find((name) => typeof name === 'string');
  } catch {
    return undefined;
  }
}
