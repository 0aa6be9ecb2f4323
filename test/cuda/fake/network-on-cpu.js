// Preloaded on the fake GPU, where the provider's own kernels do nothing. It keeps a network's
// standard nodes on the CPU, so that real models give real boxes, while halfbox's nodes still run
// through the provider, with its copies, its arena and its stream.
const { mkdtempSync, readFileSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { isMainThread } = require('node:worker_threads');

const MARK = 'on-cpu-';

/** A node that the CPU has to expand, such as Softmax in fp16, would undo the marks if it were left. */
async function asCpuRunsIt(source) {
  const { tryLoading } = require('../../../dist/cli/try-loading');
  const folder = mkdtempSync(join(tmpdir(), 'halfbox-'));
  try {
    await tryLoading(source, 'cpu', join(folder, 'model.onnx'));
    return readFileSync(join(folder, 'model.onnx'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function marked(source) {
  const { decodeModel } = require('../../../dist/onnx/io/decode');
  const { encodeModel } = require('../../../dist/onnx/io/encode');
  const { allGraphs, DOMAIN } = require('../../../dist/onnx/ir');
  const model = await decodeModel(await asCpuRunsIt(source));
  allGraphs(model.graph)
    .flatMap(({ nodes }) => nodes.filter(({ domain }) => domain !== DOMAIN))
    .forEach((node, i) => (node.name = MARK + i));
  return { ...source, bytes: await encodeModel(model) };
}

if (isMainThread) {
  const { Session } = require('../../../dist/runtime/session');
  const { load } = Session;
  Session.load = async (source, setup, concurrency) => {
    if (setup.provider.name !== 'cuda') return load(source, setup, concurrency);
    // The provider must still accept the graph as a GPU would get it.
    await (await load(source, setup)).release();
    const config = [['session.name_based_layer_assignment', `cpu(${MARK})`]];
    const settings = {
      ...setup.settings,
      config: [...setup.settings.config, ...config],
      optimizationLevel: 0,
    };
    return load(await marked(source), { ...setup, settings }, concurrency);
  };
}
