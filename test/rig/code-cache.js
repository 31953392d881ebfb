// Preloaded into the tests' Node processes, which are many and short. It keeps V8's compiled code between them, as
// NODE_COMPILE_CACHE does from Node 22 on.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { Script } = require('node:vm');

const folder = path.join(__dirname, '..', '..', 'node_modules', '.cache', `compiled-${process.version}`);
/** A shorter file compiles faster than its entry is found. */
const SHORTEST = 6000;

const unsaved = new Map();
const compile = Module.prototype._compile;

Module.prototype._compile = function (text, filename, ...rest) {
  // Cached code cannot call import(), and for a built-in module require() does the same.
  const source = text.replace(/^#!.*/, '').replace(/await import(?=\("node:\w+"\))/g, 'await require');
  if (source.length < SHORTEST || rest[0] === 'module' || /\bimport\(|^(import|export) /m.test(source))
    return compile.call(this, text, filename, ...rest);

  // By content, since synth copies the same scripts into every stack.
  const file = path.join(folder, createHash('sha1').update(source).digest('hex'));
  const cachedData = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  const script = new Script(Module.wrap(source), { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) unsaved.set(file, script);
  const require = Object.assign((id) => this.require(id), Module.createRequire(filename));
  return script.runInThisContext().call(this.exports, this.exports, require, this, filename, path.dirname(filename));
};

// V8 compiles a function when it is first called, so the code is most complete at the end.
process.on('exit', () => {
  for (const [file, script] of unsaved) {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(`${file}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${file}.${process.pid}`, file);
  }
});
