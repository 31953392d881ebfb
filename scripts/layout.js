const fs = require('node:fs');
const path = require('node:path');

const root = path.join(__dirname, '..');
const dist = path.join(root, 'dist');

function sourceFiles(folders = ['src', 'stacks', 'cli', 'runtime', 'assets']) {
  return folders
    .map((folder) => path.join(root, folder))
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((file) => path.join(folder, file)))
    .filter((file) => fs.statSync(file).isFile());
}

module.exports = { root, dist, stamp: path.join(dist, '.built'), sourceFiles };
