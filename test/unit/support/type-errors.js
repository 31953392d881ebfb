// Prints the type errors of the given files. Unlike tsc, it does not also check the library that they import.
const path = require('node:path');
const ts = require('typescript');
const { root } = require('../../../scripts/layout');

const files = process.argv.slice(2);
const { config } = ts.readConfigFile(path.join(root, 'tsconfig.json'), ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root, { noEmit: true });
const program = ts.createProgram(files, options);
const errors = files
  .map((file) => program.getSourceFile(file))
  .flatMap((source) => [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)]);
process.stdout.write(ts.formatDiagnostics(errors, ts.createCompilerHost(options)));
process.exitCode = errors.length > 0 ? 1 : 0;
