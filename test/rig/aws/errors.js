/** An error that the client receives as AWS would send it. */
class AwsError extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

const notFound = (message) => new AwsError(404, 'ResourceNotFoundException', message);
const inUse = (message) => new AwsError(409, 'ResourceInUseException', message);
const invalid = (message) => new AwsError(400, 'InvalidParameterException', message);
const denied = (who, action, resource, code = 'AccessDenied') =>
  new AwsError(403, code, `User: ${who} is not authorized to perform: ${action} on resource: ${resource}`);

module.exports = { AwsError, notFound, inUse, invalid, denied };
