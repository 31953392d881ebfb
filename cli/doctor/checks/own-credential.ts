// Clusters that Argo CD logs in to without AWS. The secret's credential goes only where Argo CD itself would send it.
import { createSecureContext } from 'node:tls';
import type { ClusterSecret } from '../../live/cluster-secret';
import type { Connection, Subject } from '../../live/kubernetes-facts';
import { attempt, Unseen } from '../../live/unseen';
import { broken, ok, type Result, unknown } from '../report';
import { warnOfMasters } from './power';
import { checkOwnRights, type RightsContext } from './rights';
import { caFix, checkCaForm, inConfig } from './secret';

const UNTRUSTED = /^(UNABLE_TO_(VERIFY|GET)_|SELF_SIGNED_|DEPTH_ZERO_|CERT_SIGNATURE_FAILURE)/;

function addressOf({ server, config }: ClusterSecret): Connection {
  const { caData, serverName } = config.tlsClientConfig ?? {};
  return { server, caData, tlsServerName: serverName, proxyUrl: config.proxyUrl };
}

async function checkHandshake({ hub, secret }: RightsContext): Promise<Result> {
  const { caData, insecure } = secret.config.tlsClientConfig ?? {};
  if (insecure || !secret.server.startsWith('https://'))
    return unknown("the secret does not verify the server's identity");
  const failure = await attempt(() => hub.world.connect('the API server', addressOf(secret)).ping());
  if (!(failure instanceof Unseen)) return ok("the server's certificate is valid for the secret");
  if (failure.code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    const fix = `set tlsClientConfig.serverName to a name in the certificate, ${inConfig(secret)}`;
    return broken('ca-wrong', "the server's certificate is for another name", fix);
  }
  if (failure.code === 'CERT_HAS_EXPIRED')
    return broken('ca-wrong', "the server's certificate or its CA has expired", 'renew it');
  if (!UNTRUSTED.test(String(failure.code))) throw failure;
  const detail = caData
    ? "caData did not sign the server's certificate"
    : "there is no caData, and no public CA signed the server's certificate";
  return broken('ca-wrong', detail, ...caFix(secret));
}

function isKeyPair(certData = '', keyData = ''): boolean {
  try {
    createSecureContext({ cert: Buffer.from(certData, 'base64'), key: Buffer.from(keyData, 'base64') });
    return keyData !== '';
  } catch {
    return false;
  }
}

function untestable({ login, config }: ClusterSecret): Result | undefined {
  const { certData, keyData } = config.tlsClientConfig ?? {};
  if (login.kind === 'exec') return unknown('Argo CD logs in by a command, and doctor never runs one from a secret');
  if (login.kind === 'basic') return unknown('Argo CD logs in by a password, which doctor does not try');
  if (login.kind === 'none') {
    return broken(
      'credential-missing',
      'the secret holds no way to log in',
      'add awsAuthConfig, execProviderConfig or bearerToken to its config',
    );
  }
  if (/[^ -~]/.test(config.bearerToken ?? '')) {
    return broken(
      'credential-rejected',
      'bearerToken holds a line break, or is not text',
      'store the token alone, decoded',
    );
  }
  if (certData && !isKeyPair(certData, keyData)) {
    return broken(
      'credential-rejected',
      'certData and keyData are not a key pair',
      'copy both from the kubeconfig, as they are',
    );
  }
  return undefined;
}

export async function checkOwnCredential(context: RightsContext): Promise<void> {
  const { hub, list, secret } = context;
  const verified = (await list.check('ca', () => checkCaForm(secret) ?? checkHandshake(context))) === 'ok';
  const { certData, keyData } = secret.config.tlsClientConfig ?? {};
  const what = secret.login.kind === 'token' ? 'token' : 'client certificate';
  const connect = () =>
    hub.world.connect('the API server', { ...addressOf(secret), token: secret.config.bearerToken, certData, keyData });

  let self: Subject | undefined;
  await list.check('credential', async () => {
    const verdict = untestable(secret);
    if (verdict) return verdict;
    if (!verified) return unknown(`the ${what} was not tried, because the server could not be verified`);
    const answer = await attempt(() => connect().whoAmI());
    if (answer instanceof Unseen && answer.code === 401) {
      const fix = `issue a new ${what} and store it ${inConfig(secret)}; in a fleet, raise the spoke's tokenVersion`;
      return broken(
        'credential-rejected',
        `the server rejects the ${what}: it was revoked, has expired, or is another cluster's`,
        fix,
      );
    }
    if (answer instanceof Unseen) throw answer;
    self = answer;
    warnOfMasters(list, self.groups);
    return ok(`the server accepts the ${what} as ${self.user}`);
  });
  await list.check('rights', () =>
    self ? checkOwnRights(context, connect(), self) : unknown('needs a login that works'),
  );
}
