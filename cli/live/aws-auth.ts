import { parse } from 'yaml';
import { isDocument } from '../../src/model/documents';
import { parseArn, principalKey, withoutRolePath } from '../../src/model/arn';
import type { KubernetesReader } from './kubernetes-facts';

export interface AwsAuthRow {
  readonly arn: string;
  readonly username: string;
  readonly groups: readonly string[];
}

export interface AwsAuth {
  readonly roles: readonly AwsAuthRow[];
  readonly users: readonly AwsAuthRow[];
  readonly accounts: readonly string[];
  /** `mapRoles` does not parse, so EKS maps no role at all. */
  readonly unreadable: boolean;
}

function listIn(text: string | undefined): unknown[] | undefined {
  try {
    const value: unknown = parse(text ?? '', { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' }) || [];
    return Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function rowsOf(list: readonly unknown[], arnKey: string): AwsAuthRow[] {
  return list.filter(isDocument).map((item) => {
    const row = Object.fromEntries(Object.entries(item).map(([key, value]) => [key.toLowerCase(), value]));
    const groups = Array.isArray(row.groups) ? row.groups.map(String) : [];
    return { arn: String(row[arnKey] ?? ''), username: String(row.username ?? ''), groups };
  });
}

export async function readAwsAuth(api: KubernetesReader): Promise<AwsAuth> {
  const data = (await api.configMap('kube-system', 'aws-auth')) ?? {};
  const roles = listIn(data.mapRoles);
  return {
    roles: rowsOf(roles ?? [], 'rolearn'),
    users: rowsOf(listIn(data.mapUsers) ?? [], 'userarn'),
    accounts: (listIn(data.mapAccounts) ?? []).map(String),
    unreadable: roles === undefined,
  };
}

/** The authenticator compares the caller's role, without its path, with the row's text. The last match wins. */
export function rowFor({ roles, users }: AwsAuth, roleArn: string): AwsAuthRow | undefined {
  const caller = withoutRolePath(roleArn).toLowerCase();
  return [...users, ...roles].findLast((row) => row.arn.toLowerCase() === caller);
}

/** A row that was meant for the role and can never match it. */
export function misspeltRowFor({ roles, users }: AwsAuth, roleArn: string) {
  for (const row of [...roles, ...users]) {
    const arn = parseArn(row.arn);
    const session = arn?.service === 'sts' ? /^assumed-role\/([^/]+)/.exec(arn.resource)?.[1] : undefined;
    const meant = arn && session ? `arn:${arn.partition}:iam::${arn.account}:role/${session}` : row.arn;
    if (principalKey(meant) === principalKey(roleArn)) return { row, isSession: session !== undefined };
  }
  return undefined;
}
