// The AWS stand-in: one server in front of moto, for every service, the pods' credentials and the API servers' webhooks.
const fs = require('node:fs');
const { reviewAccess } = require('./access-policies');
const { reviewToken } = require('./authenticator');
const { operations, refusals } = require('./control');
const { handleEks } = require('./eks');
const { AwsError } = require('./errors');
const { handleIam } = require('./iam');
const { handleSso } = require('./identity-center');
const { forward } = require('./moto');
const { podCredentials } = require('./pod-identity-agent');
const { describeRegions } = require('./regions');
const { authorizeCall } = require('./resources');
const { handleSsm } = require('./ssm');
const { clusters, identities, requests } = require('./state');
const { handleSts } = require('./sts');
const { throttle } = require('./throttle');
const { errorResponse, json } = require('./wire');

async function parse(incoming) {
  const { method, headers } = incoming;
  const url = new URL(incoming.url, `http://${headers.host}`);
  const body = Buffer.concat(await incoming.toArray());
  const signature = headers.authorization ?? `Credential=${url.searchParams.get('X-Amz-Credential')}`;
  const [, accessKey, region, signedFor] = /Credential=(\w+)\/\d+\/([\w-]*)\/([\w-]+)/.exec(signature) ?? [];
  const isForm = headers['content-type']?.includes('x-www-form-urlencoded');
  const form = new URLSearchParams(isForm ? body.toString() : url.search);
  const isJson = signedFor !== 's3' && headers['content-type']?.includes('json') && body.length > 0;
  const action = form.get('Action') ?? headers['x-amz-target']?.split('.').pop() ?? method;
  return {
    ...{ method, headers, url, body, form, region, action },
    service: signedFor ?? (action === 'AssumeRoleWithWebIdentity' ? 'sts' : undefined),
    input: isJson ? JSON.parse(body) : {},
    caller: identities.get(accessKey),
    // The mark that k8s-auth.js puts wherever the SDK lets it.
    run: /\brun-[0-9a-f]{12}\b/.exec([headers['user-agent'], url.search, form.get('RoleSessionName')].join(' '))?.[0],
  };
}

async function handleAws(request) {
  const { service, action, caller } = request;
  if (!caller && action !== 'AssumeRoleWithWebIdentity') {
    throw new AwsError(403, 'InvalidClientTokenId', 'The security token included in the request is invalid.');
  }
  throttle(request);
  const handler = { sts: handleSts, ssm: handleSsm, eks: handleEks, sso: handleSso }[service];
  if (handler) return handler(request);
  const s3Action = { GET: 'GetObject', HEAD: 'GetObject', DELETE: 'DeleteObject' }[action] ?? 'PutObject';
  await authorizeCall(request, `${service}:${service === 's3' ? s3Action : action}`);
  if (action === 'DescribeRegions') return describeRegions(request);
  return service === 'iam' ? handleIam(request) : forward(request);
}

async function route(request) {
  const [, area, id, ...rest] = request.url.pathname.split('/');
  const review = (status) => json({ apiVersion: request.input.apiVersion, kind: request.input.kind, status });
  const cluster = clusters.get(id);
  switch (area) {
    case '_rig':
      return json({ result: await operations[id](request.input) });
    case '_authenticate':
      return review(cluster ? await reviewToken(cluster, request.input.spec) : { authenticated: false });
    case '_authorize':
      return review(cluster ? reviewAccess(cluster, request.input.spec) : { allowed: false });
    case '_pod':
      Object.assign(request, { service: 'eks-auth', action: 'AssumeRoleForPodIdentity', resource: rest.join('/') });
      return json(await podCredentials(cluster, ...rest));
    default:
      return handleAws(request);
  }
}

function record({ service, action, caller, region, resource, run }, status, error) {
  const entry = {
    id: requests.length + 1,
    principal: caller?.principalArn,
    account: caller?.account,
    action: `${service}:${action}`,
    ...{ region, resource, status, run },
    error: error && `${error.code}: ${error.message}`,
  };
  requests.push(entry);
  fs.appendFileSync(process.env.REQUEST_LOG, `${JSON.stringify(entry)}\n`);
  if (run && error) refusals.emit(run, entry.error);
}

async function serve(incoming, outgoing) {
  let request = {};
  let response;
  let failure;
  try {
    request = await parse(incoming);
    response = await route(request);
  } catch (error) {
    if (!(error instanceof AwsError)) console.error(error);
    failure = error;
    response = errorResponse(request.service, error);
  }
  if (request.service) record(request, response.status, failure);
  outgoing.writeHead(response.status, response.headers).end(response.body);
}

/** This server is also every program's HTTPS_PROXY, so that a stray request ends here. */
function refuseTunnel(request, socket) {
  record({ service: 'proxy', action: 'Connect', resource: request.url }, 403);
  socket.on('error', () => {}).end('HTTP/1.1 403 The rig is offline\r\n\r\n');
}

module.exports = { serve, refuseTunnel };
