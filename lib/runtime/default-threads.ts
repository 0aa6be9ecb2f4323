// Left to itself, the runtime starts a thread for each physical core of the machine and pins it
// there, whatever the process may use. Given a count, it pins nothing.
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { cpuQuota, type ReadText } from './cpu-quota';

function readSystemFile(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Reads the kernel's lists, such as "0-3,8". */
function parseCpuList(list: string): number[] {
  return [...list.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, i) => Number(first) + i),
  );
}

/** Two hardware threads of one core count once, as they do for the runtime. */
function countCores(logicalCpus: number[], read: ReadText): number {
  const siblingsOf = (cpu: number): string | number =>
    read(`/sys/devices/system/cpu/cpu${cpu}/topology/thread_siblings_list`) || cpu;
  return new Set(logicalCpus.map(siblingsOf)).size;
}

/** For systems that do not list their CPUs in files. */
function threadsWithin(quota: number): number | undefined {
  const allowed = Math.min(availableParallelism(), quota);
  return allowed < cpus().length ? allowed : undefined;
}

/** Gives nothing where neither affinity nor a quota limits the process. */
export function defaultThreads(read: ReadText = readSystemFile): number | undefined {
  // Rounded down, because a group that overruns its quota is paused for the rest of the period.
  const quota = Math.max(1, Math.floor(cpuQuota(read)));
  const online = parseCpuList(read('/sys/devices/system/cpu/online'));
  const affinity = /^Cpus_allowed_list:(.*)$/m.exec(read('/proc/thread-self/status'))?.[1] ?? '';
  const allowed = new Set(parseCpuList(affinity));
  const usable = online.filter((cpu) => allowed.has(cpu));
  if (usable.length === 0) return threadsWithin(quota);
  if (usable.length < online.length) return Math.min(quota, countCores(usable, read));
  return quota < online.length && quota < countCores(online, read) ? quota : undefined;
}
