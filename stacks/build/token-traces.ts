/**
 * CDKTF takes a stack trace for each token that it makes, even with `stackTraces: false`, which costs a tenth of a large
 * synth. While a fleet is built, those would show only the library's own code. Errors keep their traces.
 */
export function withoutTokenTraces(build: () => void): void {
  const { captureStackTrace } = Error;
  Error.captureStackTrace = function capture(subject, below = capture) {
    if (subject instanceof Error) captureStackTrace(subject, below);
  };
  try {
    build();
  } finally {
    Error.captureStackTrace = captureStackTrace;
  }
}
