const assert = require('node:assert/strict');
const { HalfboxError } = require('../..');
const { cuda } = require('../../dist/runtime/providers/cuda');
const { Session } = require('../../dist/runtime/session');
const { BLOB_OPTIONS, blobModel } = require('../helpers/blobs');
const { infoOf } = require('../helpers/detect');

describe('a failure on CUDA', () => {
  const explained = (code, message) => cuda.explain(new HalfboxError(code, message));

  it('is OUT_OF_MEMORY, whichever part ran out', () => {
    for (const [code, said, before = ''] of [
      ['RUN_FAILED', 'Failed to allocate memory for requested buffer of size 108000000'],
      ['RUN_FAILED', 'CUDA failed while starting a kernel: out of memory'],
      ['RUN_FAILED', 'CUDNN failure 4007: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED'],
      ['MODEL_LOAD_FAILED', 'CUBLAS failure 3: CUBLAS_STATUS_ALLOC_FAILED'],
      ['CUDA_UNAVAILABLE', 'CUDA failure 2: out of memory', 'Install it. The runtime said: '],
    ]) {
      const error = explained(code, before + said);
      assert.equal(error.code, 'OUT_OF_MEMORY');
      assert.match(error.message, /^There is too little free memory.*smaller batches/);
      assert.ok(error.message.endsWith(`images. The runtime said: ${said}`));
    }
  });

  it('names a missing cuDNN, and leaves any other failure as it is', () => {
    const { code, message } = explained('RUN_FAILED', 'cuDNN is unavailable or disabled for CUDA');
    assert.equal(code, 'CUDA_UNAVAILABLE');
    assert.match(message, /Install cuDNN 9.*LD_LIBRARY_PATH/);
    const other = new HalfboxError('RUN_FAILED', 'CUDA failure 700: an illegal memory access');
    assert.equal(cuda.explain(other), other);
  });

  describe('during the trial of a batch', () => {
    const { run } = Session.prototype;
    afterEach(() => (Session.prototype.run = run));

    for (const code of ['OUT_OF_MEMORY', 'CUDA_UNAVAILABLE']) {
      it(`is ${code}, and not held against the model`, async () => {
        Session.prototype.run = () => Promise.reject(new HalfboxError(code, 'The GPU failed.'));
        await assert.rejects(infoOf(blobModel({ batch: 2 }), BLOB_OPTIONS), { code });
        const options = { ...BLOB_OPTIONS, batchSize: 3 };
        await assert.rejects(infoOf(blobModel({ batch: 'dynamic' }), options), { code });
      });
    }
  });
});
