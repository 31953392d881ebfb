// Ends a rig's processes when its input closes, which happens however the test process ends.
const readline = require('node:readline');

const groups = new Set();
readline
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const [event, pid] = line.split(' ');
    if (event === 'started') groups.add(Number(pid));
    else groups.delete(Number(pid));
  })
  .on('close', () => {
    for (const group of groups) {
      try {
        process.kill(-group, 'SIGKILL');
      } catch {
        // It has already gone.
      }
    }
  });
