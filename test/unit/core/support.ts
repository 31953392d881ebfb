import { App, TerraformStack } from 'cdktf';
import { Fleet } from 'cdktf-argocd-fleet/stacks';
import { AwsProvider } from '../../../src/terraform/bindings';
import { ClusterLogin, EksClusterRef } from 'cdktf-argocd-fleet';
import { tmpdir } from 'node:os';

export const HUB = { cluster: 'control', account: '111111111111', region: 'eu-west-1', argocd: { version: '10.1.1' } };

/** A self-signed certificate for CN=test, as a kubeconfig holds it. */
export const CA_DATA = btoa(`-----BEGIN CERTIFICATE-----
MIIBdDCCARugAwIBAgIUUmPEK3rzmMLpQWt89gUv/oDnQMUwCgYIKoZIzj0EAwIw
DzENMAsGA1UEAwwEdGVzdDAgFw0yNjEyMjUwNjA0MDFaGA8yMTI2MTIwMTA2MDQw
MVowDzENMAsGA1UEAwwEdGVzdDBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABIxI
EheiQTNXICj/Q/CkmtWwQLTi1JWV0VCjNBCCBcWygI3ikRR1BdrqJwBN1laI2qOo
j/sT5dqfHzakZIBTM2OjUzBRMB0GA1UdDgQWBBRf2sh0Z4qNb/+cBqDGQN8uh6k+
ojAfBgNVHSMEGDAWgBRf2sh0Z4qNb/+cBqDGQN8uh6k+ojAPBgNVHRMBAf8EBTAD
AQH/MAoGCCqGSM49BAMCA0cAMEQCIGNoJYVgURHznvp5b9CF8z1FyQAEd9nhnesg
UKmzc1StAiAQ1EeEhPxXt7vmwzWHgUiCg94n5Oni1qpGn3dA5MuQuA==
-----END CERTIFICATE-----
`);

export const fleetOf = ({ hub = {}, ...rest } = {}) => ({ version: 2, name: 'acme', hub: { ...HUB, ...hub }, ...rest });

/** The stack that holds an account's access-entry spokes. */
export const accountStack = (account = HUB.account) => `acme-account-${account}`;

const newApp = () => new App({ outdir: tmpdir(), stackTraces: false });

export function configOf(stack) {
  stack.prepareStack();
  stack.runAllValidations();
  return stack.toTerraform();
}

/** Each stack's Terraform JSON, by name. */
export function synth(props) {
  const { stacks } = new Fleet(newApp(), props);
  return Object.fromEntries(stacks.map((stack) => [stack.node.id, configOf(stack)]));
}

export const resourcesOf = (config, type) => Object.values(config.resource?.[type] ?? {});

export function addressesOf(config) {
  return Object.entries(config.resource ?? {})
    .flatMap(([type, resources]) => Object.keys(resources).map((name) => `${type}.${name}`))
    .sort();
}

/** The document in an encoded attribute. What only Terraform knows reads as `<ref>`, and nested JSON as its document. */
export function documentOf(attribute) {
  const pieces = attribute.slice('${jsonencode('.length, -')}'.length).match(/"(?:[^"\\]|\\.)*"|[^"\s,=()[\]{}]+|\S/g);
  const skipExpression = () => {
    for (let depth = 0; depth > 0 || !',]}'.includes(pieces[0]);) {
      if (pieces.length === 0) throw new Error(`this is no encoded document: ${attribute}`);
      const piece = pieces.shift();
      depth += Number('([{'.includes(piece)) - Number(')]}'.includes(piece));
    }
    return '<ref>';
  };
  const itemsUntil = (end, readItem) => {
    const items = [];
    while (pieces[0] !== end) {
      items.push(readItem());
      if (pieces[0] === ',') pieces.shift();
    }
    pieces.shift();
    return items;
  };
  const read = () => {
    const piece = pieces.shift();
    if (piece === 'jsonencode') return pieces.shift() && itemsUntil(')', read)[0];
    if (piece === '[') return itemsUntil(']', read);
    if (piece === '{') return Object.fromEntries(itemsUntil('}', () => [read(), pieces.shift() && read()]));
    return /^("|-?\d|true$|false$|null$)/.test(piece) ? JSON.parse(piece) : skipExpression();
  };
  return read();
}

/** The objects that a stack gives to the kubectl provider, by `<kind>/<name>`. */
export function manifestsOf(config) {
  const batches = resourcesOf(config, 'kubectl_manifest').map(({ for_each }) => /local\.([\w-]+)/.exec(for_each)[1]);
  const texts = batches.flatMap((name) => Object.entries(config.locals[name]));
  return Object.fromEntries(texts.map(([key, text]) => [key, documentOf(text)]));
}

/** The data that a secret writes, which no state holds. */
export const writtenData = ({ data_wo }) => documentOf(data_wo.replace(/^\$\{sensitive\(/, '${jsonencode('));

/** A user's own stack with a cluster in it. */
export function ownStack() {
  const stack = new TerraformStack(newApp(), 'own');
  const provider = new AwsProvider(stack, 'aws', { region: 'eu-west-1' });
  const cluster = EksClusterRef.lookup(stack, 'Cluster', { name: 'control', provider, account: HUB.account });
  return { stack, provider, cluster, login: ClusterLogin.eks(stack, 'Login', cluster) };
}
