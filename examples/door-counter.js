// usage: CAMERA=rtsp://user:password@host/stream node examples/door-counter.js MODEL X1 Y1 X2 Y2
// Counts people through a door. Facing from the first point to the second, in is to the right.
const { Detector, LineCounter, readVideo, Tracker } = require('halfbox');

const [model = '', ...numbers] = process.argv.slice(2);
const [x1, y1, x2, y2] = numbers.map(Number);

async function main() {
  // Weak boxes keep a person's track alive while they are partly hidden.
  const detector = new Detector(model, { classes: ['person'], scoreThreshold: 0.1 });
  const tracker = new Tracker();
  const door = new LineCounter({ x: Number(x1), y: Number(y1) }, { x: Number(x2), y: Number(y2) });
  const frames = readVideo(String(process.env.CAMERA), {
    onReconnect: ({ error }) => console.error(error.message),
  });

  for await (const { image, detections, error } of detector.detectMany(frames)) {
    if (error) throw error;
    const people = tracker.update(detections, image.time);
    for (const { trackId, direction } of door.update(people, image.time)) {
      const { counts } = door;
      console.log(`Person ${trackId} went ${direction}: ${counts.in} in, ${counts.out} out`);
    }
  }
  await detector.close();
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
