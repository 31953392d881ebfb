// One list of questions serves both prompts and flags, so both validate alike.
import { input, select } from '@inquirer/prompts';
import { suggestion } from '../base/problems';
import { UserError } from './errors';

export type Answers = Record<string, string | undefined>;

export interface Question {
  /** The flag's name as Commander spells it: `deployRole` for `--deploy-role`. */
  readonly key: string;
  readonly message: string;
  readonly required?: boolean;
  /** Each value with its description. */
  readonly choices?: Readonly<Record<string, string>>;
  /** Taken from a flag, and never asked. */
  readonly flagOnly?: boolean;
  applies?(answers: Answers): boolean;
  fallback?(answers: Answers): string | undefined;
  rule?(value: string, answers: Answers): string | undefined;
}

export const flagOf = (key: string) => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
export const onTerminal = () => process.stdin.isTTY === true && process.stdout.isTTY === true;

function problemOf({ choices, rule }: Question, value: string, answers: Answers): string | undefined {
  if (choices && !Object.hasOwn(choices, value))
    return `"${value}" is not a choice; ${suggestion(value, Object.keys(choices))}`;
  return rule?.(value, answers);
}

async function prompt(question: Question, answers: Answers): Promise<string | undefined> {
  const { message, choices, required } = question;
  const fallback = question.fallback?.(answers);
  if (choices) {
    return select({
      message,
      default: fallback,
      choices: Object.entries(choices).map(([value, name]) => ({ value, name })),
    });
  }
  const validate = (text: string) => {
    const value = text.trim() || fallback;
    if (value === undefined) return !required || 'this is required';
    return problemOf(question, value, answers) ?? true;
  };
  const hint = required || fallback ? '' : ' (optional)';
  return (await input({ message: `${message}${hint}:`, default: fallback, validate })).trim() || fallback;
}

/** With `interactive`, asks for whatever `given` lacks. Throws every problem of the flags at once. */
export async function answer(questions: readonly Question[], given: Answers, interactive: boolean): Promise<Answers> {
  const answers: Answers = {};
  const problems: string[] = [];
  const asked = new Set<string>();
  for (const question of questions) {
    const { key, message, required, flagOnly } = question;
    if (question.applies?.(answers) === false) continue;
    asked.add(key);
    if (interactive && !flagOnly && given[key] === undefined) {
      if (problems.length > 0) break;
      answers[key] = await prompt(question, answers);
      continue;
    }
    const value = given[key] ?? question.fallback?.(answers);
    const problem = value === undefined ? required && `is required: ${message}` : problemOf(question, value, answers);
    if (problem) problems.push(`${flagOf(key)}${value === undefined ? '' : ':'} ${problem}`);
    else answers[key] = value;
  }
  if (problems.length === 0) {
    const unused = Object.keys(given).filter((key) => given[key] !== undefined && !asked.has(key));
    problems.push(...unused.map((key) => `${flagOf(key)} does not apply here; remove it`));
  }
  if (problems.length > 0) throw new UserError(problems.join('\n       '));
  return answers;
}

/** Whether a question that is required has neither a flag nor a default. */
export function lacksAnswers(questions: readonly Question[], given: Answers): boolean {
  const answers: Answers = {};
  return questions.some((question) => {
    if (question.applies?.(answers) === false) return false;
    answers[question.key] = given[question.key] ?? question.fallback?.(answers);
    return question.required && answers[question.key] === undefined;
  });
}
