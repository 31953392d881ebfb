// A Helm repository whose charts stand in for other projects'. Each makes its service account, and shows its values.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';

const TEMPLATE = `
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }}-values }
data: { values: {{ toJson .Values | quote }} }
{{- with .Values.serviceAccount }}
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: {{ .name }} }
{{- end }}
`;

/** Serves a chart for each of these sources of Argo CD. */
export async function serveCharts(rig, sources) {
  const folder = rig.folder('charts');
  const helm = async (...args) => expect(await rig.run('helm', args, { cwd: folder })).toMatchObject({ code: 0 });
  for (const { chart: name, targetRevision: version } of sources) {
    mkdirSync(join(folder, name, 'templates'), { recursive: true });
    writeFileSync(join(folder, name, 'Chart.yaml'), JSON.stringify({ apiVersion: 'v2', name, version }));
    writeFileSync(join(folder, name, 'templates/objects.yaml'), TEMPLATE);
  }
  await helm('package', ...sources.map(({ chart }) => chart));
  await helm('repo', 'index', '.');
  const server = createServer(({ url }, response) => response.end(readFileSync(join(folder, basename(url)))));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
