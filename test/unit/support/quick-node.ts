/** Variables for a child process that halve the time in which Node starts the command line or an app. */
export const QUICK_NODE = { NODE_OPTIONS: `--require ${JSON.stringify(require.resolve('../../rig/code-cache'))}` };
