import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const AWS = join(__dirname, '../../rig/wrappers/aws');

// A token is good for 15 minutes. Two runs that both miss write the same file, so each renames a draft of its own.
const WRAPPER = `#!/bin/sh
[ "$1 $2" = "eks get-token" ] || exec "${AWS}" "$@"
file="\${0%/*}/$(echo "$* $AWS_ACCESS_KEY_ID $AWS_PROFILE $(($(date +%s) / 300))" | md5sum | cut -c1-32)"
[ -e "$file" ] || { "${AWS}" "$@" > "$file.$$" && mv "$file.$$" "$file"; } || exit
cat "$file"
`;

/**
 * A PATH on which the AWS CLI makes each distinct EKS token once in five minutes. Each provider of each command asks
 * for one, which adds up. Do not use it in a test that takes a role away from someone.
 */
export function pathWithRememberedTokens(rig) {
  const folder = rig.folder('tokens');
  writeFileSync(join(folder, 'aws'), WRAPPER, { mode: 0o755 });
  return [folder, rig.baseEnv.PATH].join(delimiter);
}
