/** What is known about the types of the best-known Terraform providers without installing them. */
import { COMMON_TYPES } from './common-types.js';
import { TERRAFORM_INDEX } from './terraform-index/types.js';

export interface IndexedType {
  readonly name: string;
  /** The provider's name, such as `aws`. */
  readonly provider: string;
  /** As `provider add` takes it. */
  readonly source: string;
  readonly description: string;
  readonly sections: readonly ('resources' | 'lookups')[];
  readonly deprecated: boolean;
}

function readLine(provider: string, line: string): IndexedType {
  const [rest = '', flags = '', ...words] = line.split(' ');
  const name = `${provider}_${rest}`;
  return {
    name,
    provider,
    source: `hashicorp/${provider}`,
    description: COMMON_TYPES.get(name)?.description ?? words.join(' '),
    sections: (['resources', 'lookups'] as const).filter((section) => flags.includes(section.charAt(0))),
    deprecated: flags.includes('d'),
  };
}

export const INDEXED_TYPES: ReadonlyMap<string, IndexedType> = new Map(
  Object.entries(TERRAFORM_INDEX)
    .flatMap(([provider, lines]) => lines.split('\n').map((line) => readLine(provider, line)))
    .map((type) => [type.name, type]),
);

export const installCommand = ({ source }: IndexedType): string => `drystone provider add ${source}`;
