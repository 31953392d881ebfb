// Builds dist/. `--types` adds the declarations, which take most of the time and only a package needs.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const swc = require('@swc/core');
const esbuild = require('esbuild');
const { writeArgoCdSchemas } = require('./argocd-schemas');
const compilerOptions = require('./compiler-options');
const { root, dist, stamp, sourceFiles } = require('./layout');
const { writeSignatures } = require('./signatures');

const commandLine = path.join(dist, 'src', 'cli', 'main.js');

function writeJsonSchema() {
  // In a process of its own, so that the caller never holds modules from an earlier build.
  const script = "JSON.stringify(require('./src/fleet/schema/fleet').fleetJsonSchema(), null, 2)";
  fs.writeFileSync(path.join(dist, 'fleet.schema.json'), execFileSync(process.execPath, ['-p', script], { cwd: dist }));
}

function compile(file) {
  // The annotation lets an ES module import names from the result. `import()` must stay, for packages that are such modules.
  const module = { ...compilerOptions.module, exportInteropAnnotation: true, ignoreDynamic: true };
  const { code } = swc.transformFileSync(file, { ...compilerOptions, module, swcrc: false });
  const output = path.join(dist, path.relative(root, file)).replace(/\.ts$/, '.js');
  fs.mkdirSync(path.dirname(output), { recursive: true });
  fs.writeFileSync(output, code);
}

function build({ types }) {
  writeArgoCdSchemas();
  writeSignatures();
  const started = new Date();
  const codeIn = (...folders) => sourceFiles(folders).filter((file) => /(?<!\.d)\.[jt]s$/.test(file));
  const common = { platform: 'node', target: 'node20', format: 'cjs', absWorkingDir: root, logLevel: 'warning' };

  fs.rmSync(dist, { recursive: true, force: true });
  const scripts = codeIn('src/runtime').filter((file) => path.basename(path.dirname(file)) !== 'shared');
  for (const file of codeIn('src', 'stacks')) if (!scripts.includes(file)) compile(file);
  for (const file of sourceFiles(['src/assets'])) fs.cpSync(file, path.join(dist, path.relative(root, file)));

  // Terraform runs these from a stack's folder, on machines with no node_modules.
  esbuild.buildSync({
    ...common,
    entryPoints: scripts.filter((file) => path.basename(file) === 'main.ts'),
    outbase: 'src/runtime',
    outdir: path.join(dist, 'src', 'assets'),
    outExtension: { '.js': '.cjs' },
    bundle: true,
    minify: true,
  });

  writeJsonSchema();
  if (fs.existsSync(commandLine)) fs.chmodSync(commandLine, 0o755);

  if (types) {
    const tsc = require.resolve('typescript/bin/tsc');
    execFileSync(process.execPath, [tsc, '-p', 'tsconfig.build.json'], { cwd: root, stdio: 'inherit' });
    // tsc does not copy the declarations that were written by hand.
    for (const file of sourceFiles(['src']).filter((each) => each.endsWith('.d.ts')))
      fs.cpSync(file, path.join(dist, path.relative(root, file)));
  }
  fs.writeFileSync(stamp, '');
  fs.utimesSync(stamp, started, started);
}

if (require.main === module) build({ types: process.argv.includes('--types') });
module.exports = { build };
