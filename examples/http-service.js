// usage: node examples/http-service.js MODEL [PORT]
//   curl --data-binary @photo.jpg localhost:8080/detect
const { createServer } = require('node:http');
const { availableParallelism } = require('node:os');
const { Detector, HalfboxError } = require('halfbox');

const MAX_BYTES = 32e6;
/** @type {Record<string, number>} */
const STATUS = { INVALID_IMAGE: 400, IMAGE_TOO_LARGE: 413, QUEUE_FULL: 503, CLOSED: 503 };

const [model = '', port = '8080'] = process.argv.slice(2);
// A core is left for this thread and for decoding.
const detector = new Detector(model, {
  threads: Math.max(1, availableParallelism() - 1),
  maxQueue: 16,
});

/** @type {(request: import('node:http').IncomingMessage, signal: AbortSignal) => Promise<[number, object]>} */
async function answer(request, signal) {
  if (request.url === '/health') return [200, { pending: detector.pending }];
  if (request.url !== '/detect' || request.method !== 'POST') return [404, { error: 'NOT_FOUND' }];
  const length = Number(request.headers['content-length']);
  if (!(length <= MAX_BYTES))
    return length ? [413, { error: 'BODY_TOO_LARGE' }] : [411, { error: 'LENGTH_REQUIRED' }];
  return [200, await detector.detect(Buffer.concat(await request.toArray()), { signal })];
}

const server = createServer(async (request, response) => {
  // A client that has gone gives up its place in the queue.
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const [status, body] = await answer(request, gone.signal).catch((error) => {
    const { code, message } =
      error instanceof HalfboxError ? error : { code: 'FAILED', message: '' };
    return /** @type {const} */ ([STATUS[code] ?? 500, { error: code, message }]);
  });
  response.writeHead(status, {
    'content-type': 'application/json',
    ...(status === 503 && { 'retry-after': '1' }),
  });
  response.end(JSON.stringify(body));
});

detector.ready.then(() =>
  server.listen(Number(port), process.env.HOST ?? '127.0.0.1', () =>
    console.log(JSON.stringify(server.address())),
  ),
);
process.once('SIGTERM', () => server.close(() => detector.close()));
