// Small clips, and cameras on localhost.
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const { readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:net');
const { createInterface } = require('node:readline');
const { setTimeout } = require('node:timers/promises');
const { SAMPLE_IMAGE } = require('./sample');

// The servers are all on localhost, which a proxy would not reach.
process.env.no_proxy = '*';

/** The words of `flags` come first, so that `rest` may hold spaces. */
const ffmpeg = (flags, ...rest) =>
  execFileSync('ffmpeg', ['-v', 'error', '-y', ...flags.split(' '), ...rest], {
    maxBuffer: 2 ** 28,
  });

/** The format, the video stream and the times of its frames. */
function probe(path) {
  const args = '-v error -of json -show_format -show_streams -show_entries frame=pts_time';
  const { format, streams, frames } = JSON.parse(
    execFileSync('ffprobe', [...args.split(' '), path]),
  );
  return { ...streams[0], format, times: frames.map(({ pts_time }) => Number(pts_time)) };
}

async function collect(frames) {
  const all = [];
  for await (const frame of frames) all.push(frame);
  return all;
}

const pixelAt = ({ data, width }, x, y) => [...data.subarray(3 * (y * width + x)).subarray(0, 3)];

/** One QR code of 162 pixels, whose centre goes from x = 120 to 480 at y = 150, at 10 a second. */
function makeWalk(path, frames) {
  const filter = `[0]crop=190:190:120:105[code];color=tan:s=600x300:r=10[ground];
    [ground][code]overlay=x=25+360*t*10/${frames - 1}:y=55`;
  const output = `-frames:v ${frames} -pix_fmt yuv420p -preset ultrafast -g 5`.split(' ');
  ffmpeg('-i', SAMPLE_IMAGE, '-filter_complex', filter, ...output, path);
}

/** The ids of the ffmpegs whose arguments hold the text. Linux only. */
const ffmpegsWith = (text) =>
  readdirSync('/proc').filter((pid) => {
    try {
      const line = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
      return line.startsWith('ffmpeg\0-nostdin') && line.includes(text);
    } catch {
      return false;
    }
  });

async function until(isDone) {
  while (!isDone()) await setTimeout(10);
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

const PASSWORD = 'sw0rd@fish';

/** mediamtx, with ffmpeg playing a clip to it in a loop. It can be stopped and started again. */
async function rtspCamera(config, clip) {
  const address = `127.0.0.1:${await freePort()}`;
  const settings = {
    rtspAddress: address,
    rtspTransports: ['tcp'],
    ...{ rtmp: false, hls: false, webrtc: false, srt: false },
    authInternalUsers: [
      { user: 'any', permissions: [{ action: 'publish' }] },
      { user: 'admin', pass: PASSWORD, permissions: [{ action: 'read' }] },
    ],
    paths: { door: {} },
  };
  writeFileSync(config, JSON.stringify(settings));
  const running = [];
  return {
    url: `rtsp://admin:${PASSWORD}@${address}/door`,
    async start() {
      const server = spawn('mediamtx', [config], { stdio: ['ignore', 'pipe', 'inherit'] });
      running.push(server);
      const log = createInterface({ input: server.stdout });
      let said = '';
      const logs = (pattern) =>
        new Promise((resolve, reject) => {
          log.on('line', (line) => pattern.test((said = line)) && resolve());
          server.on('close', () => reject(new Error(`mediamtx ended: ${said}`)));
        });
      await logs(/\[RTSP\]/);
      const output = `-c copy -f rtsp -rtsp_transport tcp rtsp://${address}/door`.split(' ');
      const input = ['-re', '-stream_loop', '-1', '-i', clip];
      running.push(spawn('ffmpeg', [...input, ...output], { stdio: 'ignore' }));
      await logs(/is publishing/);
    },
    stop: () =>
      Promise.all(running.splice(0).map((child) => child.kill('SIGKILL') && once(child, 'exit'))),
  };
}

module.exports = {
  collect,
  ffmpeg,
  ffmpegsWith,
  freePort,
  makeWalk,
  PASSWORD,
  pixelAt,
  probe,
  rtspCamera,
  until,
};
