import { types } from 'node:util';

/**
 * CDKTF prints a stack trace for each token that it makes, even with `stackTraces: false`, which takes a tenth of a large
 * synth. While a fleet is built, those would show only the library's own code. Errors keep their traces.
 */
export function withoutTokenTraces(build: () => void): void {
  const usual = Error.prepareStackTrace as typeof Error.prepareStackTrace | undefined;
  Error.prepareStackTrace = (subject, frames): unknown => {
    if (!types.isNativeError(subject)) return '';
    return usual ? usual(subject, frames) : [subject, ...frames].join('\n    at ');
  };
  try {
    build();
  } finally {
    Object.assign(Error, { prepareStackTrace: usual });
  }
}
