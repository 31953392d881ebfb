// The environment of the rig's programs. It inherits nothing that could lead to real credentials or hosts.
const fs = require('node:fs');
const path = require('node:path');
const { DEFAULT_REGION } = require('./names');
const { PROVIDERS, bin, mirror, providerFolder, providerSource } = require('./programs');

function writeTerraformConfig(file, overrides) {
  const lines = overrides.map((name) => `    "${providerSource(name)}" = ${JSON.stringify(providerFolder(name))}\n`);
  const block = overrides.length ? `  dev_overrides {\n${lines.join('')}  }\n` : '';
  fs.writeFileSync(
    file,
    `provider_installation {\n${block}  filesystem_mirror { path = ${JSON.stringify(mirror)} }\n}\n`,
  );
  return file;
}

function createEnvironment(dir, awsUrl, takesShortcuts) {
  const [home, tmp] = ['home', 'tmp'].map((name) => path.join(dir, name));
  fs.mkdirSync(tmp);
  const base = {
    PATH: [path.join(__dirname, 'wrappers'), bin, path.dirname(process.execPath), process.env.PATH].join(
      path.delimiter,
    ),
    RIG_BIN: bin,
    HOME: home,
    TMPDIR: tmp,
    LANG: 'C.UTF-8',
    NO_COLOR: '1',
    GOGC: '200', // Trades memory for less time collecting garbage.
    CHECKPOINT_DISABLE: '1',
    DISABLE_VERSION_CHECK: 'true',
    TF_IN_AUTOMATION: '1',
    TF_CLI_CONFIG_FILE: writeTerraformConfig(path.join(dir, 'mirror.tfrc'), []),
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    AWS_REGION: DEFAULT_REGION,
    AWS_ENDPOINT_URL: awsUrl,
    AWS_ENDPOINT_URL_STS: awsUrl,
    HTTPS_PROXY: awsUrl,
    NO_PROXY: '127.0.0.1',
    ...(takesShortcuts && {
      GOMAXPROCS: '1', // Idle threads spin, and the other core has other tests to run.
      // No public CA is needed here, and parsing Node's own list is a sixth of a script's time.
      NODE_OPTIONS: `--use-openssl-ca --require ${JSON.stringify(require.resolve('./code-cache'))}`,
      RIG_AWS_CLI: path.join(dir, 'aws-cli'),
    }),
  };
  const fastTerraform = {
    // Overrides spare `init` and every later command from hashing the 1.2 GB AWS provider.
    TF_CLI_CONFIG_FILE: writeTerraformConfig(path.join(dir, 'overrides.tfrc'), Object.keys(PROVIDERS)),
    GOMAXPROCS: '1', // No slower, and leaves the other core to the other test file.
    TF_DISABLE_PLUGIN_TLS: '1',
    // Providers otherwise write every trace line, for Terraform to parse and drop.
    TF_LOG_SDK: 'off',
    TF_LOG_PROVIDER_AWS: 'off',
  };
  return { base, fastTerraform };
}

const credentialVariables = ({ accessKeyId, secretAccessKey, sessionToken }) => ({
  AWS_ACCESS_KEY_ID: accessKeyId,
  AWS_SECRET_ACCESS_KEY: secretAccessKey,
  ...(sessionToken && { AWS_SESSION_TOKEN: sessionToken }),
});

module.exports = { createEnvironment, credentialVariables };
