/** The properties and outputs of a kind. */
import { openFields, type Declaration, type Declarations, type Json } from '../../../src/plugin/index.js';
import { declarer, type Declarer } from '../../specs/declare.js';
import { readSpec } from '../../specs/read-spec.js';
import { apiVersionOf, groupKind, SECRET, type Kind } from './kinds.js';
import { SERVER_METADATA } from './object.js';
import type { KindSchema } from './openapi.js';

type Schemas = Readonly<Record<string, KindSchema>>;

const DECIMAL: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** In billionths, rounded up as Kubernetes does. `500m`, `0.5` and `5e-1` give the same. */
export function quantityOf(value: string | number): string {
  const form = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:([KMGTPE])i|[eE]([+-]?\d{1,2})|([numkMGTPE]))?$/;
  const [, sign, whole, fraction = '', binary, exponent, decimal = ''] = form.exec(String(value)) ?? [];
  if (whole === undefined) return `text ${value}`;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary ? 'KMGTPE'.indexOf(binary) + 1 : 0);
  const power = 9 - fraction.length + Number(exponent ?? DECIMAL[decimal] ?? 0);
  const scale = 10n ** BigInt(Math.abs(power));
  return `${sign === '-' ? '-' : ''}${power >= 0 ? digits * scale : (digits + scale - 1n) / scale}`;
}

const BASE64: Declaration = {
  canonical: (text: string): Json => text.replace(/\s/g, ''),
  pattern: '^[A-Za-z0-9+/\\r\\n]*(=[\\r\\n]*){0,2}$',
  message: 'It must be in base64. In a Secret, plain text goes under stringData.',
};
const BY_FORMAT: Readonly<Record<string, Declaration>> = {
  quantity: { canonical: quantityOf },
  byte: BASE64,
  'date-time': { canonical: (text: string): Json => new Date(text).toISOString() },
};
const flagsOf = ({ format = '', flags }: KindSchema): Declaration => ({ ...BY_FORMAT[format], ...flags });

export const declareFields = (schemas: Schemas, name: string, others: 'pass' | 'warn'): Declarations =>
  declarer(schemas, flagsOf, (fields) => openFields(fields, others)).fieldsOf(schemas[name] ?? {});

let standard: Declarer | undefined;

export function standardFields(name: string): Declarations {
  const schemas: Schemas = readSpec('kubernetes', 'schemas');
  standard ??= declarer(schemas, flagsOf, (fields) => openFields(fields, 'warn'));
  return standard.fieldsOf(schemas[name] ?? {});
}

function omit(fields: Declarations, ...names: readonly string[]): Record<string, Declaration> {
  const rest = { ...fields } as Record<string, Declaration>;
  for (const name of names) delete rest[name];
  return rest;
}

const NAME = { type: 'string', pattern: '^(?!\\.\\.?$)[^/%\\s]+$', message: 'A name has no spaces, / or %.' } as const;

function metadataOf(namespaced: boolean | undefined): Declaration {
  const rest = omit(standardFields('meta.v1.ObjectMeta'), ...SERVER_METADATA, 'generateName');
  const namespace =
    namespaced === false
      ? 'This kind is in no namespace, so this is ignored.'
      : 'Its namespace. Defaults to the provider’s.';
  return {
    description: 'Its name, namespace, labels and annotations.',
    fields: {
      ...Object.fromEntries(Object.entries(rest)),
      name: { ...NAME, replaces: true, description: 'Its name in the cluster.' },
      namespace: { ...NAME, optional: true, description: namespace },
    },
  };
}

/** `fields` are those of its schema. Without them, any are taken. */
export function inputsOf(kind: Kind, fields: Declarations | undefined, namespaced: boolean | undefined): Declarations {
  const own = omit(fields ?? openFields({ spec: { optional: true } }), 'apiVersion', 'kind', 'metadata', 'status');
  const repeated = (value: string): Declaration => ({
    type: 'string',
    optional: true,
    allowed: [value],
    description: 'The type says this already. It is accepted so that a manifest can be pasted.',
  });
  const secrets = groupKind(kind) === SECRET && {
    data: { ...own['data'], values: { type: 'string', secret: true, ...BASE64 } as const },
    stringData: { ...own['stringData'], values: { type: 'string', secret: true } as const },
  };
  return {
    metadata: metadataOf(namespaced),
    ...own,
    ...secrets,
    apiVersion: repeated(apiVersionOf(kind)),
    kind: repeated(kind.kind),
  };
}

/** The parts of `spec` that a cluster chooses. */
export const CHOSEN: Readonly<Record<string, readonly string[]>> = {
  'core/Service': [
    'type',
    'clusterIP',
    'clusterIPs',
    'ipFamilies',
    'healthCheckNodePort',
    'ports.*.nodePort',
    'ports.*.targetPort',
    'ports.*.protocol',
  ],
  'core/PersistentVolumeClaim': ['volumeName', 'storageClassName', 'volumeMode'],
  'core/Pod': ['nodeName'],
  'networking.k8s.io/Ingress': ['ingressClassName'],
  'batch/Job': ['selector'],
};

export function outputsOf(kind: Kind, fields: Declarations | undefined, isAwaited: boolean): Declarations {
  const fills = CHOSEN[groupKind(kind)];
  const text = { type: 'string', optional: true } as const;
  const status = fields ? (fields['status'] as Declaration | undefined) : {};
  return {
    metadata: {
      fields: { ...metadataOf(true).fields, uid: text, creationTimestamp: text },
      echoes: 'metadata',
      filledIn: ['uid', 'creationTimestamp'],
      stable: true,
      optional: true,
      description: 'The property, with uid and creationTimestamp.',
    },
    ...(fills && {
      spec: {
        echoes: 'spec',
        filledIn: fills,
        optional: true,
        description: `The property, with what the cluster has chosen: ${fills.join(', ')}.`,
      },
    }),
    ...(status && { status: { optional: true, description: 'Its status, as it was last read.' } }),
    ...(isAwaited && {
      ready: { type: 'boolean', optional: true, description: 'False until its last change is done.' },
    }),
    revision: { type: 'integer', description: 'How many times Drystone has applied it.' },
  };
}
