// A detector that finishes a black image at once, and a white one never.
const { Sketch } = require('./graph');

function endlessModel() {
  const g = new Sketch();
  const networkInput = g.input('image', 'float32', [1, 3, 4, 4]);
  const brightest = g.op('ReduceMax', [networkInput], { keepdims: 0 });
  const turns = g.cast(g.op('Mul', [brightest, g.constant('float32', 1e15)]), 'int64');
  const body = g.subgraph((b) => {
    b.input('turn', 'int64', []);
    b.output('again', 'bool', b.op('Identity', [b.input('go', 'bool', [])]), []);
    b.output('next', 'float32', b.op('Abs', [b.input('carried', 'float32')]));
  });
  const rows = g.op('Reshape', [networkInput, g.int64([1, 8, 6])]);
  const head = g.op('Loop', [turns, g.constant('bool', 1), rows], { body });
  return g.output('head', 'float32', head, [1, 8, 6]).bytes();
}

const ENDLESS_OPTIONS = {
  family: { input: { fit: 'stretch' }, head: { layout: 'rows' } },
  threads: 1,
};
const BLACK = { data: Uint8Array.of(0), width: 1, height: 1 };
const WHITE = { data: Uint8Array.of(255), width: 1, height: 1 };

module.exports = { BLACK, ENDLESS_OPTIONS, WHITE, endlessModel };
