const fs = require('node:fs');
const path = require('node:path');
const { checked } = require('./processes');

const ELLIPTIC = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256'];

/** Writes `<name>.crt` and `<name>.key` in `dir`. */
async function certificate(rig, dir, name, subject, options) {
  const args = [
    'req',
    '-x509',
    '-nodes',
    '-days',
    '30',
    '-subj',
    subject,
    '-keyout',
    `${name}.key`,
    '-out',
    `${name}.crt`,
  ];
  checked(await rig.run('openssl', [...args, ...options], { cwd: dir }), 'openssl');
  const read = (extension) => fs.readFileSync(path.join(dir, `${name}.${extension}`), 'utf8');
  return { certPem: read('crt'), keyPem: read('key') };
}

const createAuthority = (rig, dir) => certificate(rig, dir, 'ca', '/CN=kubernetes', ELLIPTIC);

function createSigned(rig, dir, name, subject, extension) {
  const signing = ['-CA', 'ca.crt', '-CAkey', 'ca.key', '-addext', 'basicConstraints=critical,CA:FALSE'];
  return certificate(rig, dir, name, subject, [...ELLIPTIC, ...signing, '-addext', extension]);
}

module.exports = { createAuthority, createSigned };
