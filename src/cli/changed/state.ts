// Reads a stack's state straight from its backend. Terraform would first want every provider that the state names.
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { GetObjectCommand, NoSuchKey, S3Client } from '@aws-sdk/client-s3';
import { fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import { type Document, listAt, valueAt } from '../../base/documents';
import { ownCredentials } from '../../runtime/shared/aws-connection';
import { backendOf, type Stack } from '../app/synthesized';
import { clientSettings } from '../live/aws-calls';

const LIMITS = { concurrency: 8, timeoutSeconds: 10 };

async function readFromS3(settings: Document, roles: readonly unknown[]): Promise<string | undefined> {
  const { bucket, key, region, profile } = settings as Record<string, string | undefined>;
  const clientConfig = { region, profile, ...clientSettings(LIMITS) };
  const own = ownCredentials(profile, region, clientSettings(LIMITS));
  const [role, ...others] = roles;
  const params = { RoleArn: String(role), RoleSessionName: 'argocd-fleet' };
  const credentials = role ? fromTemporaryCredentials({ masterCredentials: own, params, clientConfig }) : own;
  try {
    const command = new GetObjectCommand({ Bucket: bucket, Key: key });
    return await (await new S3Client({ ...clientConfig, credentials }).send(command)).Body?.transformToString();
  } catch (error) {
    if (error instanceof NoSuchKey) return undefined;
    if (others.length === 0) throw error;
    return readFromS3(settings, others);
  }
}

async function readState(stack: Stack, home: string, relocate: (path: string) => string): Promise<string | undefined> {
  const { type, settings } = backendOf(stack);
  if (type === 's3') {
    if (settings.endpoint ?? settings.endpoints) throw new Error('its backend has an endpoint of its own');
    // A pull request may assume only the first of these roles, and a deployer perhaps only the second.
    const roles = [stack.placement.statePlanRole, valueAt(settings, 'assume_role', 'role_arn')];
    return readFromS3(settings, roles.filter(Boolean));
  }
  if (type !== 'local') throw new Error(`only S3 and local states are read, and its backend is ${type}`);
  const file = resolve(home, relocate(String(settings.path ?? 'terraform.tfstate')));
  // A local state may well be on someone else's machine.
  if (!existsSync(file)) throw new Error(`there is no ${file} here`);
  return readFileSync(file, 'utf8');
}

/** The addresses of what a stack's state manages. `home` is the folder that Terraform ran in. */
export async function resourcesInState(stack: Stack, home: string, relocate: (path: string) => string) {
  const state: unknown = JSON.parse((await readState(stack, home, relocate)) || '{}');
  return listAt(state, 'resources')
    .filter((resource) => valueAt(resource, 'mode') === 'managed' && listAt(resource, 'instances').length > 0)
    .map((resource) => ['module', 'type', 'name'].flatMap((key) => valueAt(resource, key) ?? []).join('.'));
}
