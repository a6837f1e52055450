import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Papa from 'papaparse';
import Type from 'typebox';
import { route, type Route } from '../http/route.js';
import { numberBefore, Page, pageOf, PAGING } from '../http/schemas.js';
import { SCOPES } from '../http/scopes.js';
import { audit } from './record.js';
import { AUDIT_COLUMNS, AuditEntry, AuditFilter, describeEntry, searchAudit } from './search.js';

const BATCH = 1000;
/** A spreadsheet would run a cell that starts like this. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;

interface Format {
  readonly extension: string;
  readonly type: string;
  readonly head: string;
  line(entry: AuditEntry): string;
}

const csvLine = (cells: readonly unknown[]): string =>
  `${Papa.unparse([cells], { escapeFormulae: FORMULA, quotes: true })}\r\n`;

const FORMATS: readonly Format[] = [
  {
    extension: 'csv',
    type: 'text/csv',
    // Without the byte order mark, Excel does not read the file as UTF-8.
    head: `\uFEFF${csvLine(AUDIT_COLUMNS)}`,
    line: (entry) => csvLine(AUDIT_COLUMNS.map((key) => (key === 'details' ? JSON.stringify(entry[key]) : entry[key]))),
  },
  { extension: 'jsonl', type: 'application/x-ndjson', head: '', line: (entry) => `${JSON.stringify(entry)}\n` },
];

async function* exported(rows: ReturnType<typeof searchAudit>, format: Format): AsyncGenerator<string> {
  yield format.head;
  let batch = await rows.limit(BATCH).execute();
  for (let last = batch.at(-1); last; last = batch.at(-1)) {
    yield batch.map((row) => format.line(describeEntry(row))).join('');
    // SQLite answers without ever waiting, which would keep other requests out.
    await nextTurn();
    batch = await rows.where('id', '<', last.id).limit(BATCH).execute();
  }
}

export const AUDIT_ROUTES: readonly Route[] = SCOPES.flatMap(({ url, params: inScope, place }) => [
  route({
    method: 'GET',
    url: `${url}/audit`,
    summary: `Search the audit log of ${place}, newest first`,
    access: 'administer',
    params: inScope,
    query: { ...PAGING, ...AuditFilter.properties },
    response: Page(AuditEntry),
    async handle({ server, params, query }) {
      let rows = searchAudit(server.db, params, query);
      if (query.after) rows = rows.where('id', '<', numberBefore(query.after));
      const page = await pageOf(rows, query, ({ id }) => id);
      return { ...page, items: page.items.map(describeEntry) };
    },
  }),
  ...FORMATS.map((format) =>
    route({
      method: 'GET',
      url: `${url}/audit/export.${format.extension}`,
      summary: `Export the audit log of ${place}, newest first`,
      access: 'administer',
      params: inScope,
      query: AuditFilter.properties,
      response: Type.Unsafe<Readable>({ type: 'string' }),
      produces: format.type,
      async handle({ server, actor, params, query, reply }) {
        const rows = searchAudit(server.db, params, query);
        await server.change((tx) => audit(server, tx, actor, 'audit.export', { ...params, details: { ...query } }));
        reply.type(`${format.type}; charset=utf-8`);
        reply.header('content-disposition', `attachment; filename="audit.${format.extension}"`);
        return Readable.from(exported(rows, format), { objectMode: false });
      },
    }),
  ),
]);
