// Writes the reference of the command line from the program's own help.
const HELP_WIDTH = 110;

function helpOf(command) {
  let text = '';
  command.configureOutput({
    writeOut: (part) => (text += part),
    getOutHelpWidth: () => HELP_WIDTH,
    getOutHasColors: () => false,
  });
  command.outputHelp();
  return text;
}

/** Commander's own `help` is the only visible command without a parent. */
const commandsBelow = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter(({ parent }) => parent);

const fenced = (command) => `\`\`\`text\n${helpOf(command)}\`\`\``;

function sectionsOf(command, words) {
  return commandsBelow(command).flatMap((child) => {
    const path = [...words, child.name()];
    return [`## ${path.join(' ')}`, fenced(child), ...sectionsOf(child, path)];
  });
}

function cliReference(program, { FAULTS, WARNINGS }) {
  const listed = (codes) =>
    codes
      .toSorted()
      .map((code) => `\`${code}\``)
      .join(', ');
  const parts = [
    '# The command line',
    "This page is generated from each command's `--help`. In a project, put `npx --no-install` before a command.",
    fenced(program),
    ...sectionsOf(program, []),
    "## The codes of doctor's report",
    'The report explains each code that it prints. Scripts can rely on these names.',
    `Faults: ${listed(FAULTS)}.`,
    `Warnings: ${listed(WARNINGS)}.`,
  ];
  return `${parts.join('\n\n')}\n`;
}

module.exports = { cliReference };
