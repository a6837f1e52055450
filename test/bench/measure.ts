import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { condaEnvironment } from '../support/conda.js';

export interface Measured {
  seconds: number;
  megabytes: number;
}

/** Node cannot ask for a child's peak memory. This gives that of the largest process that the command waited for. */
const TIMER = `
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))
sys.exit(os.waitstatus_to_exitcode(status))
`;

/** Runs a whole process, and fails if it does. */
export async function measure(command: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<Measured> {
  const python = join(await condaEnvironment(), 'bin/python3');
  const { stdout } = await promisify(execFile)(python, ['-S', '-c', TIMER, ...command], { cwd, env });
  const [seconds, megabytes] = stdout.split(' ').map(Number) as [number, number];
  return { seconds, megabytes };
}

export const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)]!;

/** Runs the contenders in turn, so that a slow minute hits them alike, and gives the medians of each. */
export async function inTurn(runs: number, ...contenders: (() => Promise<Measured>)[]): Promise<Measured[]> {
  const results = contenders.map((): Measured[] => []);
  for (let run = 0; run < runs; run++)
    for (const [at, contender] of contenders.entries()) results[at]!.push(await contender());
  return results.map((all) => ({
    seconds: median(all.map(({ seconds }) => seconds)),
    megabytes: median(all.map(({ megabytes }) => megabytes)),
  }));
}
