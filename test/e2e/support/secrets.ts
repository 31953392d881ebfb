import * as fs from 'node:fs';
import * as path from 'node:path';
import { requestJson } from '../../rig/http';

const TARGETS = { secretsmanager: 'secretsmanager', kms: 'TrentService' };

const signature = (rig, region, service) =>
  `AWS4-HMAC-SHA256 Credential=${rig.credentials('111111111111').accessKeyId}/20200101/${region}/${service}/aws4_request`;

/** Returns the headers of S3's answer. */
export async function callS3(rig, method, route, body?) {
  const headers = { authorization: signature(rig, 'us-east-1', 's3'), 'content-type': 'application/xml' };
  const answer = await fetch(rig.awsUrl + route, { method, headers, body });
  if (!answer.ok) throw new Error(`${method} ${route}: ${answer.status} ${await answer.text()}`);
  return answer.headers;
}

/** Calls a service that the rig has no client for, as the hub's deployer. The AWS CLI would take a second each time. */
export async function callAws(rig, service, action, body = {}) {
  const headers = {
    authorization: signature(rig, 'eu-west-1', service),
    'x-amz-target': `${TARGETS[service]}.${action}`,
    'content-type': 'application/x-amz-json-1.1',
  };
  const answer = await requestJson(rig.awsUrl, { method: 'POST', headers, body });
  if (answer.status !== 200) throw new Error(`${action}: ${JSON.stringify(answer.body)}`);
  return typeof answer.body === 'string' ? JSON.parse(answer.body) : answer.body;
}

/** The value as it is, and what it turns into at each of the three places that it can have in a base64 text. */
const spellings = (value) => [
  value,
  ...[0, 1, 2].map((shift) =>
    Buffer.from(' '.repeat(shift) + value)
      .toString('base64')
      .slice(4, -4),
  ),
];

/** The names of the texts that hold any of the values. */
export function holders(texts: Record<string, string>, values: string[]) {
  const wanted = values.flatMap(spellings);
  return Object.keys(texts).filter((name) => wanted.some((spelling) => texts[name].includes(spelling)));
}

/** Every file below a folder, by its path. */
export function textsIn(folder) {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => path.join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((file) => [file, fs.readFileSync(file, 'latin1')]));
}

/** The logs of the rig's commands and of its servers. `commands.log` has all that Terraform printed. */
export function logsOf(rig) {
  const logs = { ...textsIn(rig.processes.logs), ...textsIn(rig.station.processes.logs) };
  const names = Object.keys(logs).map((file) => path.basename(file));
  expect(names).toEqual(expect.arrayContaining(['moto.log', 'etcd.log', expect.stringMatching(/^apiserver-/)]));
  return { ...logs, 'commands.log': logs[path.join(rig.processes.logs, 'commands.log')] };
}

/** A saved plan is a zip file, so a search of the file itself would find nothing. */
export async function unzipPlan(rig, plan) {
  const folder = rig.folder('plan');
  await rig.run('python', ['-m', 'zipfile', '-e', plan.file, folder]);
  const texts = textsIn(folder);
  expect(Object.keys(texts)).toContain(path.join(folder, 'tfplan'));
  return texts;
}

/** Every version of every object in a bucket, by its key and version. */
export async function versionsIn(rig, bucket) {
  const read = async (route) => {
    const headers = { authorization: signature(rig, 'us-east-1', 's3') };
    return (await fetch(`${rig.awsUrl}/${bucket}${route}`, { headers })).text();
  };
  const versions = (await read('?versions')).matchAll(/<Version>.*?<\/Version>/gs);
  const routes = [...versions].map(
    ([xml]) => `/${/<Key>(.*?)</.exec(xml)[1]}?versionId=${/<VersionId>(.*?)</.exec(xml)[1]}`,
  );
  return Object.fromEntries(await Promise.all(routes.map(async (route) => [route, await read(route)])));
}
