import { allow } from '../statements';
import { arnIn, given, type Rules, type Subject } from './rule';

/** The start of the names that a fleet gives its add-ons' queues and their rules. */
const QUEUE_FAMILY = /\b(argocd-[a-z0-9-]+_)[\w-]+$/;

/** With this pattern, the next cluster's queue needs no new right, in whatever region it is. */
const familyOf = (arn: string) =>
  QUEUE_FAMILY.test(arn) ? arn.replace(QUEUE_FAMILY, '$1*').replace(/^((?:[^:]*:){3})[^:]*/, '$1*') : arn;
const ruleNamed = ({ place }: Subject, name: string) => familyOf(arnIn(place, 'events', `rule/${name}`));

export const QUEUE_NEEDS: Rules = {
  aws_cloudwatch_event_rule: given(['name'], (subject, name) => ({
    read: [allow('events', 'DescribeRule ListTagsForResource', ruleNamed(subject, name))],
    write: [allow('events', 'DeleteRule PutRule TagResource UntagResource', ruleNamed(subject, name))],
  })),
  aws_cloudwatch_event_target: given(['rule', 'arn'], (subject, rule, target) => ({
    read: [allow('events', 'ListTargetsByRule', ruleNamed(subject, rule))],
    write: [
      // Without the condition, a deployer could send the account's events anywhere.
      allow('events', 'PutTargets', ruleNamed(subject, rule), {
        'ForAllValues:ArnLike': { 'events:TargetArn': familyOf(target) },
      }),
      allow('events', 'RemoveTargets', ruleNamed(subject, rule)),
    ],
  })),
  aws_sqs_queue: given(['arn'], (_, arn) => ({
    read: [allow('sqs', 'GetQueueAttributes ListQueueTags', familyOf(arn))],
    write: [allow('sqs', 'CreateQueue DeleteQueue SetQueueAttributes TagQueue UntagQueue', familyOf(arn))],
  })),
};
