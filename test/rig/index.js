// The end-to-end rig. docs/testing.md is its manual.
const { eventually } = require('./eventually');
const { evaluate } = require('./policy');
const { startRig } = require('./rig');
const { available, chartValues } = require('./schemas');

module.exports = { startRig, eventually, evaluate, schemas: { available, chartValues } };
