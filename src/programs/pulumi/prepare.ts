import { Failure } from '../../core/diagnostic.js';
import type { Evaluated } from '../../core/graph.js';
import type { SourceSpan } from '../../core/source.js';
import type { CompileRequest, LiveProgram } from '../../evaluator/index.js';
import { checkStackFile } from './config.js';
import { noteFiles, readProject } from './project.js';
import { Runs } from './runs.js';
import { startWalk } from './walk.js';

/** Reads the project's files. The program itself runs only when the graph is walked. */
export async function prepare(
  folder: string,
  span: SourceSpan,
  request: CompileRequest,
): Promise<Evaluated<LiveProgram | undefined>> {
  const { files, host } = request;
  try {
    const project = readProject(files, folder, span);
    if (!host) return { value: () => [], diagnostics: [] };
    await host.beforeCode();
    noteFiles(project, files, host);
    const runs = new Runs({ project, request, host });
    return { value: (catalog) => startWalk(runs, catalog), diagnostics: checkStackFile(project, request) };
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    return { value: undefined, diagnostics: thrown.diagnostics.map((one) => ({ span, ...one })) };
  }
}
