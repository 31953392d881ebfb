// AWS's wire formats.
const { AwsError } = require('./errors');

const escapeXml = (text) => String(text).replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
const toXml = (value) =>
  typeof value === 'object'
    ? Object.entries(value)
        .map(([name, child]) => `<${name}>${toXml(child)}</${name}>`)
        .join('')
    : escapeXml(value);

const json = (value, status = 200, headers = {}) => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(value),
});
const xml = (value, status = 200) => ({ status, headers: { 'content-type': 'text/xml' }, body: toXml(value) });

function errorResponse(service, error) {
  // A fault of the stand-in is a 400 too, or the AWS provider would retry it for an hour.
  const { status, code } = error instanceof AwsError ? error : { status: 400, code: 'RigFailure' };
  const detail = { Code: code, Message: error.message };
  if (service === 'ec2') return xml({ Response: { Errors: { Error: detail } } }, status);
  if (service === 's3') return xml({ Error: detail }, status);
  if (service === 'sts' || service === 'iam') return xml({ ErrorResponse: { Error: detail } }, status);
  return json({ __type: code, code, message: error.message }, status, { 'x-amzn-errortype': code });
}

/** The values of `Name.member.1<suffix>`, `Name.member.2<suffix>` and so on in a query request. */
function members(form, name, suffix = '') {
  const values = [];
  while (form.has(`${name}.member.${values.length + 1}${suffix}`)) {
    values.push(form.get(`${name}.member.${values.length + 1}${suffix}`));
  }
  return values;
}

module.exports = { json, xml, errorResponse, members };
