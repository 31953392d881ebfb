// Ends a rig's processes when its input closes, which happens however the test process ends.
const fs = require('node:fs');
const readline = require('node:readline');

const groups = new Set();
let folder;
readline
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const [event, subject] = line.split(/ (.*)/);
    if (event === 'folder') folder = subject;
    else if (event === 'started') groups.add(Number(subject));
    else groups.delete(Number(subject));
  })
  .on('close', () => {
    for (const group of groups) {
      try {
        process.kill(-group, 'SIGKILL');
      } catch {
        // It has already gone.
      }
    }
    if (folder) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
