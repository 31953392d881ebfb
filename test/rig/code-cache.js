// Preloaded into the tests' Node processes, which are many and short, and spend half their time finding and compiling
// the same modules. This keeps where each module is, and V8's code for it, in one file for each program.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const v8 = require('node:v8');
const { Script } = require('node:vm');
const { isLasting } = require('./lasting');

const repository = path.join(__dirname, '..', '..');
const KUBERNETES_CLIENT = path.join(__dirname, 'kubernetes-client.js');

const [, program = '', firstArgument = ''] = process.argv;
/** Synth copies these scripts into every stack, so they are known by their content. */
const isBundle = path.basename(program) === 'main.cjs' && fs.existsSync(program);
const name = createHash('sha1')
  .update(isBundle ? fs.readFileSync(program) : path.basename(program))
  .update(/^[a-z-]*$/.exec(firstArgument)?.[0] ?? '')
  .update(`${process.execArgv} ${process.env.NODE_OPTIONS}`) // V8 refuses code that was made under other flags.
  .digest('hex');
const file = path.join(repository, 'node_modules', '.cache', `compiled-${process.version}`, name);
const { places, modules } = fs.existsSync(file)
  ? v8.deserialize(fs.readFileSync(file))
  : { places: new Map(), modules: new Map() };
const unsaved = new Map();

const changeTimes = new Map();
function changedAt(filename) {
  if (!changeTimes.has(filename)) changeTimes.set(filename, fs.statSync(filename, { throwIfNoEntry: false })?.ctimeMs);
  return changeTimes.get(filename);
}

/** The name and version under which a module is kept, if it is. */
function identify(module, filename) {
  if (isBundle && module.id === '.') return { key: 'bundle', version: name };
  return isLasting(filename) ? { key: filename, version: changedAt(filename) } : undefined;
}

function run(module, filename, script) {
  const require = (id) => module.require(id);
  const resolve = (...args) => Module.createRequire(filename).resolve(...args);
  Object.assign(require, { resolve, main: process.mainModule, cache: Module._cache, extensions: Module._extensions });
  const { exports } = module;
  return script.runInThisContext().call(exports, exports, require, module, filename, path.dirname(filename));
}

const resolveFilename = Module._resolveFilename;
Module._resolveFilename = function (request, parent, isMain, options) {
  const key = !options && isLasting(parent?.filename) && `${parent.path} ${request}`;
  if (places.has(key) && changedAt(places.get(key))) return places.get(key);
  const found = resolveFilename.call(this, request, parent, isMain, options);
  if (key && isLasting(found)) places.set(key, found);
  return found;
};

const load = Module._extensions['.js'];
Module._extensions['.js'] = function (module, filename) {
  const { key, version } = identify(module, filename) ?? {};
  const kept = modules.get(key);
  if (!kept || kept.version !== version) return load.call(this, module, filename);
  run(module, filename, new Script(kept.source, { filename, cachedData: kept.code }));
};

const compile = Module.prototype._compile;
Module.prototype._compile = function (text, filename, format) {
  const { key, version } = identify(this, filename) ?? {};
  const body = text
    .replace(/^#!.*|\n\/\/# sourceMappingURL=data:.*\s*$/g, '')
    // Kept code cannot call import(), and for a built-in module require() does the same.
    .replace(/await import(?=\("node:\w+"\))/g, 'await require')
    .replace(
      "import('@kubernetes/client-node')",
      `Promise.resolve(require(${JSON.stringify(KUBERNETES_CLIENT)}).load())`,
    );
  if (!key || format === 'module' || /\bimport\(|^(import|export) /m.test(body))
    return compile.call(this, text, filename, format);
  const source = Module.wrap(body);
  const script = new Script(source, { filename });
  // A loader such as tsx comes here even with a module that is kept.
  if (modules.get(key)?.version !== version) unsaved.set(key, { version, source, script });
  return run(this, filename, script);
};

// V8 compiles a function when it is first called, so the code is most complete at the end.
process.on('exit', () => {
  if (unsaved.size === 0) return;
  for (const [key, { script, ...rest }] of unsaved) modules.set(key, { ...rest, code: script.createCachedData() });
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.${process.pid}`, v8.serialize({ places, modules }));
  fs.renameSync(`${file}.${process.pid}`, file);
});
