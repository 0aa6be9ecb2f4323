const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { defaultThreads } = require('../../dist/runtime/default-threads');
const { libraryIn } = require('../../dist/runtime/library');
const { scratchFolder } = require('../helpers/data');
const { ROOT } = require('../helpers/process');
const { SAMPLE_MODEL } = require('../helpers/sample');

describe("the runtime's library on macOS", () => {
  const scratch = scratchFolder();

  it('is found under its short name, or else its full one', () => {
    const found = () => libraryIn(scratch('bin'), 'darwin');
    assert.equal(found(), scratch('bin', 'libonnxruntime.1.dylib'));
    mkdirSync(scratch('bin'));
    for (const name of ['libonnxruntime.1.24.3.dylib', 'libonnxruntime.1.dylib']) {
      writeFileSync(scratch('bin', name), '');
      assert.equal(found(), scratch('bin', name));
    }
  });
});

/** A machine of 8 cores, where CPUs n and n + 8 share one. */
function machine({ affinity = '0-15', group = '', mount = '', limits = {} }) {
  const files = {
    '/proc/thread-self/status': `Cpus_allowed:\tffff\nCpus_allowed_list:\t${affinity}\n`,
    '/proc/self/cgroup': `${group}\n`,
    '/proc/self/mountinfo': `1 0 8:1 / / rw - ext4 /dev/sda rw\n${mount}\n`,
    '/sys/devices/system/cpu/online': '0-15\n',
  };
  for (const [name, text] of Object.entries(limits)) files[`/cg/${name}`] = `${text}\n`;
  for (let cpu = 0; cpu < 16; cpu++) {
    const path = `/sys/devices/system/cpu/cpu${cpu}/topology/thread_siblings_list`;
    files[path] = `${cpu % 8},${(cpu % 8) + 8}\n`;
  }
  return (path) => files[path] ?? '';
}

const v2 = (limits, group = '/') => ({
  group: `0::${group}`,
  mount: '2 1 0:2 / /cg rw shared:4 - cgroup2 cgroup2 rw',
  limits,
});

const v1 = (quota, root = '/docker/a') => ({
  group: '5:cpuset:/other\n4:cpu,cpuacct:/docker/a\n0::/',
  mount: `2 1 0:2 ${root} /cg/c\\040d rw - cgroup cgroup rw,cpu,cpuacct`,
  limits: { 'c d/cpu.cfs_quota_us': quota, 'c d/cpu.cfs_period_us': 50_000 },
});

describe('the default number of threads', () => {
  for (const [limit, description, expected] of [
    ['nothing', {}, undefined],
    ['an affinity that lists absent CPUs too', { affinity: '0-239' }, undefined],
    ['an affinity of one CPU', { affinity: '3' }, 1],
    ['an affinity of two whole cores', { affinity: '0-1,8-9' }, 2],
    ['an affinity of one CPU of each core', { affinity: '0-7' }, 8],
    ['a v2 group without a quota', v2({ 'cpu.max': 'max 100000' }), undefined],
    ['a v2 quota of 2.5 CPUs', v2({ 'cpu.max': '250000 100000' }), 2],
    ['a v2 quota of 0.1 CPUs', v2({ 'cpu.max': '10000 100000' }), 1],
    ['a v2 quota above the number of cores', v2({ 'cpu.max': '1200000 100000' }), undefined],
    [
      "a v2 parent's quota",
      v2({ 'a/cpu.max': '3000 1000', 'a/b/cpu.max': '5000 1000' }, '/a/b'),
      3,
    ],
    ['a quota and an affinity', { ...v2({ 'cpu.max': '3000 1000' }), affinity: '0-5' }, 3],
    ['a v1 group without a quota', v1(-1), undefined],
    ['a v1 quota', v1(200_000), 4],
    ["another v1 group's quota", v1(200_000, '/docker/b'), undefined],
  ]) {
    it(`is ${expected ?? "the runtime's"} under ${limit}`, () =>
      assert.equal(defaultThreads(machine(description)), expected));
  }

  it('keeps every thread of a detector and of a session within the affinity', function () {
    if (process.platform !== 'linux' || spawnSync('taskset', ['--version']).error) this.skip();
    const [, cpu] = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'));
    const script = `
      const { Detector, InferenceSession } = require('halfbox');
      const fs = require('node:fs');
      const model = ${JSON.stringify(SAMPLE_MODEL)};
      const detector = new Detector(model);
      const options = { intraOpNumThreads: 0, executionMode: 'parallel' };
      Promise.all([InferenceSession.create(model, options), detector.ready]).then(async ([session]) => {
        for (const id of fs.readdirSync('/proc/self/task')) {
          // A worker's thread may have ended since.
          const status = await fs.promises.readFile('/proc/self/task/' + id + '/status', 'utf8').catch(() => '');
          console.log(status);
        }
        await Promise.all([session.release(), detector.close()]);
      });`;
    const command = ['-c', cpu, process.execPath, '-e', script];
    const { stdout, stderr } = spawnSync('taskset', command, { cwd: ROOT, encoding: 'utf8' });
    assert.deepEqual(new Set(stdout.match(/(?<=Cpus_allowed_list:\t).*/g)), new Set([cpu]), stderr);
  });
});
