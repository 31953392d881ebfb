// Reads a policy as a project publishes it: on its own, or inside a CloudFormation template.
import { isCollection, isScalar, parseDocument, visit } from 'yaml';
import { type Document, isDocument, listAt, mapValues, unique, valueAt } from '../base/documents';
import { FleetError, type KeyPath, listed } from '../base/problems';
import { loadText } from '../base/text-file';

const POLICY_TYPES = ['AWS::IAM::ManagedPolicy', 'AWS::IAM::Policy', 'AWS::IAM::RolePolicy'];
const AS_PUBLISHED = 'save the policy as the project publishes it';
const BY_ITSELF = "save the add-on's own policy in a file by itself";

const fault = (path: KeyPath, message: string) => new FleetError([{ path, message }]);

/** Gives `!Sub x` as `{ "Fn::Sub": x }`, which is how a template in JSON says it. */
function parse(text: string, path: KeyPath): unknown {
  const isJson = /^\s*[{[]/.test(text);
  try {
    // YAML would take a comment in JSON for text. JSON would let a repeated key drop a condition.
    // Some published policies have a comma after a list's last item, which YAML takes.
    if (isJson) JSON.parse(text.replace(/,(?=\s*[\]}])/g, ' '));
    const document = parseDocument(text.replace(/\r\n?/g, '\n'), { merge: true });
    const [error] = document.errors;
    if (error) throw new Error(error.message.replace(/:?\n.*/s, ''));
    visit(document, (_, node) => {
      if (!(isScalar(node) || isCollection(node)) || !node.tag?.startsWith('!')) return undefined;
      const name = node.tag === '!Ref' ? 'Ref' : `Fn::${node.tag.slice(1)}`;
      node.tag = undefined;
      return document.createNode({ [name]: node });
    });
    return document.toJS();
  } catch (error) {
    throw fault(
      path,
      `this cannot be read as ${isJson ? 'JSON' : 'YAML'} (${(error as Error).message}); ${AS_PUBLISHED}`,
    );
  }
}

/** Turns each reference of CloudFormation into the placeholder that `!Sub` has for it. */
function withPlaceholders(value: unknown, path: KeyPath): unknown {
  if (Array.isArray(value)) return value.map((item, index) => withPlaceholders(item, [...path, index]));
  if (!isDocument(value)) return value;
  const name = Object.keys(value).find((key) => key === 'Ref' || key.startsWith('Fn::'));
  if (name === undefined) return mapValues(value, (item, key) => withPlaceholders(item, [...path, key]));
  const argument = value[name];
  if (name === 'Fn::Sub' && typeof argument === 'string') return argument;
  const parts = [argument].flat();
  if (['Ref', 'Fn::GetAtt'].includes(name) && parts.every((part) => typeof part === 'string'))
    return `\${${parts.join('.')}}`;
  throw fault(path, `only CloudFormation can work out this ${name}; write its result as text, with placeholders`);
}

function statementsIn(name: string, resource: unknown): unknown[] {
  if (valueAt(resource, 'Condition') !== undefined)
    throw fault(['Resources', name], `only CloudFormation knows whether this policy applies; ${BY_ITSELF}`);
  const path = ['Resources', name, 'Properties', 'PolicyDocument'];
  const given = withPlaceholders(valueAt(resource, ...path.slice(2)), path);
  const statements = listAt(typeof given === 'string' ? parse(given, path) : given, 'Statement');
  if (statements.length === 0) throw fault(path, `this policy has no Statement; ${AS_PUBLISHED}`);
  return statements;
}

/** All policies of a template, as one. Its other resources are not made. */
function policyOfTemplate(resources: Document): Document {
  const policies = Object.entries(resources).filter(([, each]) => POLICY_TYPES.includes(String(valueAt(each, 'Type'))));
  if (policies.length === 0) throw fault(['Resources'], `this template has no ${POLICY_TYPES[0]}; ${BY_ITSELF}`);
  const holders = policies.map(([, each]) =>
    JSON.stringify(['Roles', 'RoleName', 'Users', 'Groups'].map((key) => valueAt(each, 'Properties', key))),
  );
  if (unique(holders).length > 1) {
    const names = listed(policies.map(([name]) => name));
    throw fault(['Resources'], `${names} are not all for the same role; ${BY_ITSELF}`);
  }
  const statements = policies.flatMap(([name, resource]) => statementsIn(name, resource));
  // IAM takes each Sid once in a policy.
  const sids = statements.map((each) => valueAt(each, 'Sid'));
  const isRepeat = (index: number) => sids[index] !== undefined && sids.indexOf(sids[index]) < index;
  return { Statement: statements.map((each, at) => (isRepeat(at) ? { ...(each as Document), Sid: undefined } : each)) };
}

function policyIn(text: string): Document {
  const content = parse(text, []);
  if (!isDocument(content)) throw fault([], `this is neither a policy nor a CloudFormation template; ${AS_PUBLISHED}`);
  return isDocument(content.Resources)
    ? policyOfTemplate(content.Resources)
    : (withPlaceholders(content, []) as Document);
}

/** By the file's text. Every cluster of a fleet reads the same few files. */
const parsed = new Map<string, Document>();

/** Throws a `FleetError`. The paths of its problems start inside the file. */
export function readPolicyFile(file: string): Document {
  const text = loadText(file);
  const policy = parsed.get(text) ?? policyIn(text);
  parsed.set(text, policy);
  return policy;
}
