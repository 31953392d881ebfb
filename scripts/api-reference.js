// Writes docs/api/ from the source. With --check, fails if what is there is out of date.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { Application, OptionDefaults, ReferenceType, ReflectionKind } = require('typedoc');
const { cliReference } = require('./cli-reference');
const ensureBuilt = require('./ensure-built');
const { fleetFileReference } = require('./fleet-file-reference');
const { root, dist } = require('./layout');

const target = path.join(root, 'docs', 'api');
const MODULES = { src: 'constructs', stacks: 'stacks', 'src/testing': 'testing' };

/** The type is inferred from the schema, so TypeDoc would spell out the whole fleet file wherever it is used. */
function nameFleetProps(project) {
  const named = (type) => {
    if (type?.type === 'union') type.types = type.types.map(named);
    const isFleet = type?.declaration?.children?.some(({ name }) => name === 'spokeDefaults');
    return isFleet ? ReferenceType.createBrokenReference('FleetProps', project, undefined) : type;
  };
  const users = project.getReflectionsByKind(ReflectionKind.Parameter | ReflectionKind.CallSignature);
  for (const reflection of users) reflection.type = named(reflection.type);
}

async function generate(out) {
  // The build also generates the types of Argo CD's fields, which TypeDoc reads.
  ensureBuilt();
  const typedoc = await Application.bootstrapWithPlugins({
    entryPoints: Object.keys(MODULES).map((folder) => `${root.replaceAll('\\', '/')}/${folder}/index.ts`),
    tsconfig: path.join(root, 'tsconfig.build.json'),
    plugin: ['typedoc-plugin-markdown'],
    out,
    name: 'API reference',
    readme: 'none',
    router: 'module',
    logLevel: 'Warn',
    blockTags: [...OptionDefaults.blockTags, '@jsii'],
    excludeTags: [...OptionDefaults.excludeTags, '@jsii'],
    skipErrorChecking: true,
    validation: false,
    disableSources: true,
    excludeExternals: true,
    excludeInternal: true,
    excludeProtected: true,
    hidePageHeader: true,
    hideBreadcrumbs: true,
    sort: ['alphabetical'],
    groupOrder: ['Classes', 'Functions', 'Interfaces', '*'],
    parametersFormat: 'table',
    propertiesFormat: 'table',
    enumMembersFormat: 'table',
    tableColumnSettings: { hideInherited: true, hideModifiers: true, hideOverrides: true },
  });
  const project = await typedoc.convert();
  if (!project) throw new Error('TypeDoc could not read the source');
  for (const module of project.children) module.name = MODULES[module.name];
  nameFleetProps(project);
  await typedoc.generateOutputs(project);

  fs.writeFileSync(path.join(out, 'fleet-file.md'), fleetFileReference(require(path.join(dist, 'fleet.schema.json'))));
  const { createProgram } = require(path.join(dist, 'src/cli/program.js'));
  const doctorCodes = require(path.join(dist, 'src/cli/doctor/report.js'));
  fs.writeFileSync(path.join(out, 'cli.md'), cliReference(createProgram(), doctorCodes));
  // The project's own README lists these pages.
  fs.rmSync(path.join(out, 'README.md'));
}

function contentsOf(folder) {
  return JSON.stringify(fs.readdirSync(folder).map((file) => [file, fs.readFileSync(path.join(folder, file), 'utf8')]));
}

async function check() {
  const fresh = fs.mkdtempSync(path.join(os.tmpdir(), 'api-'));
  try {
    await generate(fresh);
    if (contentsOf(fresh) !== contentsOf(target)) throw new Error('docs/api is out of date; run npm run docs:api');
  } finally {
    fs.rmSync(fresh, { recursive: true });
  }
}

(process.argv.includes('--check') ? check() : generate(target)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
