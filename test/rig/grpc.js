// Just enough gRPC to relay unary calls without knowing their messages.
const http2 = require('node:http2');

const FRAME_HEADER = 5;
const UNIMPLEMENTED = { body: Buffer.alloc(0), status: '12' };
const CONTENT_TYPE = { 'content-type': 'application/grpc' };
const LIMITS = { maxSessionMemory: 1000 };

function call(session, method, body) {
  return new Promise((resolve, reject) => {
    const reply = {};
    const chunks = [];
    const keepStatus = (headers) =>
      Object.assign(reply, { status: headers['grpc-status'], message: headers['grpc-message'] });
    session
      .request({ ':method': 'POST', ':path': method, te: 'trailers', ...CONTENT_TYPE })
      .on('response', keepStatus)
      .on('trailers', keepStatus)
      .on('data', (chunk) => chunks.push(chunk))
      .on('error', reject)
      .on('close', () => resolve({ ...reply, body: Buffer.concat(chunks) }))
      .end(body);
  });
}

/** `connect` is called for each connection. It returns a `(method, body) => reply`. */
function createServer(service, connect) {
  return http2.createServer(LIMITS).on('session', (session) => {
    const handle = connect();
    session.on('error', () => {}); // The client exits without saying goodbye.
    session.on('stream', async (stream, { ':path': method }) => {
      stream.on('error', () => {});
      const read = () =>
        new Promise((resolve) => {
          const chunks = [];
          stream.on('data', (chunk) => chunks.push(chunk)).on('end', () => resolve(Buffer.concat(chunks)));
        });
      const failed = (error) => ({ ...UNIMPLEMENTED, status: '13', message: encodeURIComponent(error.message) });
      const {
        body,
        status = '13',
        message = '',
      } = method.startsWith(`/${service}/`) ? await handle(method, await read()).catch(failed) : UNIMPLEMENTED;
      if (stream.destroyed || stream.closed) return;
      stream.respond({ ':status': 200, ...CONTENT_TYPE }, { waitForTrailers: true });
      stream
        .on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': status, 'grpc-message': message }))
        .end(body);
    });
  });
}

/** The fields of a protobuf message whose fields all have a length, as nested messages and strings do. */
function* fieldsOf(message) {
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      value |= (message[at] & 0x7f) << shift;
      if (!(message[at++] & 0x80)) return value;
    }
  };
  while (at < message.length) {
    const start = at;
    const number = varint() >> 3;
    const length = varint();
    at += length;
    yield { number, value: message.subarray(at - length, at), encoded: message.subarray(start, at) };
  }
}

const fieldOf = (framed, wanted) =>
  [...fieldsOf(framed.subarray(FRAME_HEADER))].find(({ number }) => number === wanted).value;

/** The framed message with only those entries of the given map fields whose key is wanted. */
function filterMaps(framed, mapFields, wanted) {
  const keyOf = (entry) => fieldsOf(entry).next().value.value.toString();
  const kept = [...fieldsOf(framed.subarray(FRAME_HEADER))].filter(
    ({ number, value }) => !mapFields.includes(number) || wanted(keyOf(value)),
  );
  const result = Buffer.concat([Buffer.alloc(FRAME_HEADER), ...kept.map((field) => field.encoded)]);
  result.writeUInt32BE(result.length - FRAME_HEADER, 1);
  return result;
}

module.exports = { LIMITS, call, createServer, fieldOf, filterMaps };
