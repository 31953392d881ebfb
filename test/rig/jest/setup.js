const ensureBuilt = require('../../../scripts/ensure-built');
const { installPrograms } = require('../programs');
const { crds } = require('../schemas');

module.exports = async function setup() {
  await installPrograms();
  ensureBuilt();
  crds('argocd'); // Parsed once here, rather than by each worker.
};
