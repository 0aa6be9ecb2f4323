const assert = require('node:assert/strict');
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const sharp = require('sharp');
const { children } = require('../helpers/children');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('../helpers/sample');

describe('the HTTP example', () => {
  const start = children();

  it('detects, refuses bad images, gives 503 when full, stays healthy and stops cleanly', async () => {
    const service = start(process.execPath, ['examples/http-service.js', SAMPLE_MODEL, '0'], {
      HOST: '127.0.0.1',
    });
    const url = `http://127.0.0.1:${JSON.parse(await service.prints(/port/)).port}`;
    const post = async (body) => {
      const response = await fetch(`${url}/detect`, { method: 'POST', body });
      return { status: response.status, ...(await response.json()) };
    };
    assertFindsCodes((await post(readFileSync(SAMPLE_IMAGE))).detections);
    const { status, error } = await post('no image');
    assert.deepEqual([status, error], [400, 'INVALID_IMAGE']);

    // A few kilobytes to send, and slow to decode.
    const create = { width: 4000, height: 3000, channels: 3, background: 'white' };
    const slow = await sharp({ create }).png().toBuffer();
    const flood = Array.from({ length: 60 }, () => post(slow));
    assert.equal((await fetch(`${url}/health`)).status, 200);
    const outcomes = new Set(
      (await Promise.all(flood)).map((reply) => `${reply.status} ${reply.error}`),
    );
    assert.deepEqual([...outcomes].sort(), ['200 undefined', '503 QUEUE_FULL']);
    assert.deepEqual(await (await fetch(`${url}/health`)).json(), { pending: 0 });

    // Windows has no signal that a process can catch from its parent.
    if (process.platform === 'win32') return;
    service.kill('SIGTERM');
    assert.deepEqual(await once(service, 'exit'), [0, null]);
  });
});
