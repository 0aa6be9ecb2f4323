// The CPU time that Linux's control groups allow, which is how containers are limited. Node's
// availableParallelism() knows of it only from libuv 1.49 on.
import { posix } from 'node:path';

/** Gives a file's text, or '' if it cannot be read. */
export type ReadText = (path: string) => string;

interface CgroupVersion {
  /** Finds the process's group in /proc/self/cgroup. */
  group: RegExp;
  /** Matches the end of a line of mountinfo: the file system, its source and its options. */
  mount: RegExp;
  /** Without a limit, the quota is "max", -1 or absent. */
  quotaAndPeriod(read: ReadText): string[];
}

const VERSIONS: CgroupVersion[] = [
  {
    group: /^\d+:(?:[^:\n]*,)?cpu(?:,[^:\n]*)?:(.*)$/m,
    mount: / - cgroup \S+ (\S*,)?cpu(,|$)/,
    quotaAndPeriod: (read) => [read('cpu.cfs_quota_us'), read('cpu.cfs_period_us')],
  },
  {
    group: /^0::(.*)$/m,
    mount: / - cgroup2 /,
    quotaAndPeriod: (read) => read('cpu.max').split(' '),
  },
];

const unescapeOctal = (field: string): string =>
  field.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));

/** The folders of a group and of its visible ancestors, whose limits bind it too. */
function foldersOf(group: string, mountLine: string): string[] {
  // A container often has only its own part of the tree mounted.
  const [root = '/', mountPoint = '/'] = mountLine.split(' ').slice(3, 5).map(unescapeOctal);
  const steps = posix.relative(root, group).split('/').filter(Boolean);
  if (steps[0] === '..') return [];
  return [mountPoint, ...steps.map((_, i) => posix.join(mountPoint, ...steps.slice(0, i + 1)))];
}

/** In CPUs, such as 1.5. It is infinite where there is no quota. */
export function cpuQuota(read: ReadText): number {
  const groups = read('/proc/self/cgroup');
  const mounts = read('/proc/self/mountinfo').split('\n');
  const quotas = VERSIONS.flatMap((version) => {
    const group = version.group.exec(groups)?.[1];
    if (!group) return [];
    return mounts
      .filter((line) => version.mount.test(line))
      .flatMap((line) => foldersOf(group, line))
      .map((folder) => version.quotaAndPeriod((name) => read(posix.join(folder, name))))
      .map(([quota, period]) => Number(quota) / Number(period));
  });
  return Math.min(...quotas.filter((quota) => quota > 0));
}
