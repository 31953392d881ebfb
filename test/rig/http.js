const http = require('node:http');
const https = require('node:https');

/** The API server would otherwise choose P-384, which nearly doubles the cost of a request. */
const ecdhCurve = 'X25519';

/** One JSON request. A body that is not JSON comes back as text. */
function requestJson(url, { method = 'GET', headers, body, ca, keepAlive = false } = {}) {
  const agent = keepAlive ? undefined : false;
  const options = { method, ca, agent, headers: { 'content-type': 'application/json', ...headers } };
  return new Promise((resolve, reject) => {
    const request = (url.startsWith('https:') ? https : http).request(url, { ...options, ecdhCurve }, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
      response.on('error', reject).on('end', () => {
        const isJson = text && response.headers['content-type']?.includes('json');
        resolve({ status: response.statusCode, body: isJson ? JSON.parse(text) : text });
      });
    });
    request.on('error', reject).end(body === undefined ? undefined : JSON.stringify(body));
  });
}

/** Calls one of the operations in aws/control.js. */
async function callControl(url, operation, input = {}) {
  const { status, body } = await requestJson(`${url}/_rig/${operation}`, { method: 'POST', body: input });
  if (status !== 200) throw new Error(`${operation}: ${body.message}`);
  return body.result;
}

module.exports = { requestJson, callControl };
