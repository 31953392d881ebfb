// CDKTF records a whole stack trace for each token, and jest maps each frame to its source. That took half of a synth in a
// test. Only those traces lift the limit on frames, so every error keeps its own.
const { captureStackTrace } = Error;

Error.captureStackTrace = function capture(target, below = capture) {
  if (Error.stackTraceLimit !== Number.MAX_SAFE_INTEGER) captureStackTrace(target, below);
};
