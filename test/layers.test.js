const assert = require('node:assert/strict');
const { mkdirSync, writeFileSync } = require('node:fs');
const { dirname } = require('node:path');
const { scratchFolder } = require('./helpers/data');
const { runNode } = require('./helpers/process');

describe('the check of layers', () => {
  const scratch = scratchFolder();

  it('names an upward import, a cycle, and a file in no layer', () => {
    const files = {
      'lib/base/a.ts': "import type { B } from '../api/b';",
      'lib/api/b.ts': "import { c } from './c';",
      'lib/api/c.ts': "import { b } from './b';",
      'lib/loose.ts': '',
      'native/simd/d.h': '#include "kernels/e.h"',
      'native/kernels/e.h': '',
    };
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(scratch(name)), { recursive: true });
      writeFileSync(scratch(name), text);
    }
    const { status, stderr } = runNode(['scripts/check-layers.js', scratch()]);
    assert.equal(status, 1);
    assert.equal(stderr.trim().split('\n').length, 4);
    assert.match(stderr, /base\/a.ts uses api\/b.ts/);
    assert.match(stderr, /api\/[bc].ts > api\/[bc].ts > api\/[bc].ts is a cycle/);
    assert.match(stderr, /loose.ts is in no layer/);
    assert.match(stderr, /simd\/d.h uses kernels\/e.h/);
  });
});
