const path = require('node:path');

const FOLDERS = ['node_modules', 'dist'].map((folder) => path.join(__dirname, '..', '..', folder, path.sep));

/** Whether a module stays the same while the tests run, so that it may be kept loaded or compiled. */
exports.isLasting = (file) => FOLDERS.some((folder) => file?.startsWith(folder));
