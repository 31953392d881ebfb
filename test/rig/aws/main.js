// The process of the AWS stand-in. `/_start` loads the modules of this folder anew, so that they remember nothing.
const http = require('node:http');
const { json } = require('node:stream/consumers');

let standIn;

async function start(request, response) {
  Object.assign(process.env, await json(request));
  for (const file of Object.keys(require.cache)) if (file.startsWith(__dirname)) delete require.cache[file];
  standIn = require('./serve');
  response.end();
}

http
  .createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) =>
    (request.url === '/_start' ? start : standIn.serve)(request, response),
  )
  .on('connect', (request, socket) => standIn.refuseTunnel(request, socket))
  .listen(Number(process.argv[2]), '127.0.0.1');
