import { expect, test } from 'vitest';
import type { DependencyGraph } from '../../src/index.js';
import { GRAPH_FORMATS } from '../../src/ui/render-graph.js';

const graph: DependencyGraph = {
  project: 'shop',
  stack: 'dev',
  nodes: [
    { address: 'end', kind: 'lookup', type: 'aws_vpc', dependsOn: [] },
    { address: 'sites[eu]/page', kind: 'resource', type: 'local:File', group: 'sites[eu]', dependsOn: ['end'] },
  ],
  groups: [
    { address: 'sites', kind: 'loop' },
    { address: 'sites[eu]', kind: 'component', group: 'sites' },
  ],
  diagnostics: [],
};
const draw = (format: string, drawn = graph) => GRAPH_FORMATS.get(format)!(drawn);

test('Mermaid nests components in loops', () => {
  expect(draw('mermaid')).toBe(`flowchart LR
  n1(["end<br>aws_vpc, looked up"])
  subgraph g1 ["loop sites"]
    subgraph g2 ["component sites[eu]"]
      n2["sites[eu]/page<br>local:File"]
    end
  end
  n2 --> n1
`);
});

test('DOT does the same with clusters', () => {
  expect(draw('dot')).toBe(`digraph "shop / dev" {
  rankdir=LR;
  node [shape=box];
  n1 [label="end\\naws_vpc, looked up", style=rounded];
  subgraph cluster_g1 {
    label="loop sites";
    subgraph cluster_g2 {
      label="component sites[eu]";
      n2 [label="sites[eu]/page\\nlocal:File"];
    }
  }
  n2 -> n1;
}
`);
});

test('text stays text', () => {
  const address = '"<b>`_a_`\\N\n&lt; fa:fa-x $$ %%';
  const odd = { ...graph, groups: [], nodes: [{ address, kind: 'resource', type: 't', dependsOn: [] } as const] };
  expect(draw('mermaid', odd)).toContain(
    'n1["#34;#60;b#62;#96;#95;a#95;#96;#92;N#92;n#38;lt#59; fa#58;fa-x #36;#36; #37;#37;<br>t"]',
  );
  expect(draw('dot', odd)).toContain('[label="\\"<b>`_a_`\\\\N\\\\n&amp;lt; fa:fa-x $$ %%\\nt"]');
});
