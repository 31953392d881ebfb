import { type Colors, count, printable } from '../terminal';
import type { ClusterSection, Link, Report, Section, Status } from './report';

const STATUS_WIDTH = 'warning'.length;
const LINK_WIDTH = 'credential'.length;
const INDENT = ' '.repeat(2 + STATUS_WIDTH + 2 + LINK_WIDTH + 2);

export function render(report: Report, colors: Colors, { brief = false } = {}): string {
  const paint = { ok: colors.green, broken: colors.red, unknown: colors.yellow, warning: colors.magenta };
  const row = (status: Status | 'warning', label: string, text: string) =>
    `  ${paint[status](status.padEnd(STATUS_WIDTH))}  ${label.padEnd(LINK_WIDTH)}  ${printable(text)}`;
  const note = (label: string, text: string) => `${INDENT}${colors.bold(label)} ${printable(text)}`;

  function linkLines(link: Link): string[] {
    if (link.status === 'ok') return brief ? [] : [row('ok', link.link, link.detail)];
    if (link.status === 'unknown')
      return [row('unknown', link.link, link.detail), ...(link.fix ? [note('to see:', link.fix)] : [])];
    const code = [...(link.commands ?? []), ...(link.statement ? [JSON.stringify(link.statement)] : [])];
    return [
      `${row('broken', link.link, link.detail)} ${colors.dim(`[${link.fault}]`)}`,
      note('fix:', link.fix),
      ...code.map((line) => `${INDENT}  ${colors.cyan(printable(line))}`),
    ];
  }

  function sectionLines(
    title: string,
    subtitle: string | undefined,
    section: Section & Pick<ClusterSection, 'stacks'>,
  ) {
    const owned = section.stacks && section.status === 'broken';
    const lines = [
      ...section.links.flatMap(linkLines),
      ...section.warnings.flatMap(({ code, detail, fix }) => [
        `${row('warning', '', detail)} ${colors.dim(`[${code}]`)}`,
        note('fix:', fix),
      ]),
      ...(owned
        ? [
            colors.dim(
              printable(
                `  Terraform owns this cluster's links: deploying ${section.stacks?.join(' and ')} undoes changes made by hand.`,
              ),
            ),
          ]
        : []),
    ];
    const heading = [colors.bold(printable(title)), subtitle && colors.dim(printable(subtitle))]
      .filter(Boolean)
      .join('  ');
    return lines.length > 0 ? [heading, ...lines, ''] : [];
  }

  const { hub, clusters } = report;
  const sections = [hub, ...clusters];
  const links = sections.flatMap((section) => section.links);
  const tally = (status: Status) => `${links.filter((link) => link.status === status).length} ${status}`;
  const warnings = sections.flatMap((section) => section.warnings).length;
  const verdict = { ok: 'Healthy.', unknown: 'Nothing that doctor could see is broken.', broken: 'Broken.' }[
    report.status
  ];
  const usesRoles = links.some(({ link }) => link === 'assume');
  return [
    ...sectionLines(`Hub ${hub.name}`, `namespace ${hub.namespace}`, hub),
    ...clusters.flatMap((cluster) => sectionLines(`Cluster ${cluster.name}`, cluster.server, cluster)),
    `${paint[report.status](verdict)} ${count(clusters.length, 'cluster')}; links: ${tally('ok')}, ${tally('broken')}, ${tally('unknown')}; ${count(warnings, 'warning')}.`,
    ...(usesRoles && report.status !== 'broken'
      ? [
          colors.dim(
            'If Argo CD is still refused a role, suspect a service control policy (SCP): doctor cannot read those.',
          ),
        ]
      : []),
    '',
  ].join('\n');
}
