const fs = require('node:fs');
const { stamp, sourceFiles } = require('./layout');

/** Rebuilds dist/ when a source file is newer, so that nothing runs stale code. */
module.exports = function ensureBuilt() {
  const builtAt = fs.statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (sourceFiles().some((file) => fs.statSync(file).mtimeMs > builtAt)) require('./build').build({ types: false });
};
