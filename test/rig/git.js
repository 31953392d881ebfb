const { writeFiles } = require('./files');
const { checked } = require('./processes');

async function createGitRepo(rig, files) {
  const dir = rig.folder('git');
  const settings = ['-c', 'user.name=rig', '-c', 'user.email=rig@example.com'];
  const git = async (...args) => checked(await rig.run('git', [...settings, ...args], { cwd: dir }), `git ${args[0]}`);

  /** Commits the whole folder, and returns the commit's id. */
  async function commit(changes) {
    writeFiles(dir, changes);
    await git('add', '--all');
    await git('commit', '--quiet', '--allow-empty', '--message', 'Change');
    return (await git('rev-parse', 'HEAD')).stdout.trim();
  }

  await git('init', '--quiet', '--initial-branch', 'main');
  await commit(files);
  return { url: `file://${dir}`, dir, commit };
}

module.exports = { createGitRepo };
